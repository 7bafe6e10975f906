#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *put(NumberText *out, const char *text) {
    g_strlcpy(out->text, text, sizeof out->text);
    return out->text;
}

static const char *put_special(NumberText *out, double value) {
    return put(out, isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf");
}

static void put_scaled(NumberText *out, bool negative, uint64_t scaled, int decimals) {
    char digits[sizeof out->text];
    char *at = digits + sizeof digits;
    for (int place = 0; scaled || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + scaled % 10);
    }
    if (negative)
        *--at = '-';
    size_t length = (size_t)(digits + sizeof digits - at);
    memcpy(out->text, at, length);
    out->text[length] = '\0';
}

/* Most data are short decimals, for which printf is ten times too slow. An integer below 2^53 over an exact
 * power of ten rounds correctly (Clinger 1990), so the check by division proves the round trip. */
static bool put_short_decimal(NumberText *out, double value) {
    double size = fabs(value);
    if (size != 0 && size < 1e-4)
        return false;
    double power = 1;
    for (int decimals = 0; size * power < 1e15; decimals++, power *= 10) {
        uint64_t scaled = (uint64_t)(int64_t)(size * power + 0.5);
        if ((double)(int64_t)scaled / power == size) {
            put_scaled(out, value < 0, scaled, decimals);
            return true;
        }
    }
    return false;
}

static const char *put_significant(NumberText *out, double value, int digits) {
    g_snprintf(out->text, sizeof out->text, "%.*g", digits, value);
    return out->text;
}

const char *number_exact(NumberText *out, double value) {
    if (!isfinite(value))
        return put_special(out, value);
    if (put_short_decimal(out, value))
        return out->text;
    bool may_be_short = fabs(value) < 1e-4 || fabs(value) >= 1e15;
    for (int digits = may_be_short ? 15 : 16; digits < 17; digits++)
        if (strtod(put_significant(out, value, digits), NULL) == value)
            return out->text;
    return put_significant(out, value, 17);
}

const char *number_label(NumberText *out, double value) {
    if (!isfinite(value))
        return put_special(out, value);
    return put_short_decimal(out, value) ? out->text : put_significant(out, value, 15);
}

int number_decimals(double value, int digits) {
    if (value == 0 || !isfinite(value))
        return 0;
    char text[40];
    g_snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const char *exponent = strchr(text, 'e');
    int decimals = digits - 1 - (int)strtol(exponent + 1, NULL, 10);
    for (const char *digit = exponent - 1; *digit == '0'; digit--)
        decimals--;
    return MAX(decimals, 0);
}

const char *number_fixed(NumberText *out, double value, int decimals) {
    if (!isfinite(value))
        return put_special(out, value);
    if (fabs(value) >= 1e17)
        return put_significant(out, value, 15);
    g_snprintf(out->text, sizeof out->text, "%.*f", MIN(decimals, 24), value);
    if (out->text[0] == '-' && !strpbrk(out->text, "123456789"))
        memmove(out->text, out->text + 1, strlen(out->text));
    return out->text;
}

const char *number_rounded(NumberText *out, double value, int digits) {
    if (isfinite(value) && value != 0 && (fabs(value) < 1e-5 || fabs(value) >= 1e15))
        return put_significant(out, value, digits);
    int decimals = number_decimals(value, digits);
    /* 2.500 says that the zeros were measured; 2.5 that the number is exact. */
    if (decimals < number_decimals(value, 15))
        decimals = MAX(digits - 1 - (int)floor(log10(fabs(value)) + 1e-12), 0);
    return number_fixed(out, value, decimals);
}

const char *number_p(NumberText *out, double p, int digits) {
    int decimals = MAX(digits, 4);
    if (!(p < pow(10, -decimals)))
        return number_fixed(out, p, decimals);
    g_snprintf(out->text, sizeof out->text, "<%.*f", decimals, pow(10, -decimals));
    return out->text;
}

bool number_parse(const char *text, double *value) {
    text += strspn(text, " \t");
    const char *body = text + (*text == '-' || *text == '+');
    size_t length = g_str_has_prefix(body, "Inf") ? 3 : strspn(body, "0123456789.eE+-");
    char *end;
    *value = strtod(text, &end);
    return length > 0 && end == body + length && end[strspn(end, " \t")] == '\0';
}
