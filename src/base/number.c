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

static const char *put_significant(NumberText *out, double value, int digits) {
    g_snprintf(out->text, sizeof out->text, "%.*g", digits, value);
    return out->text;
}

/* digits × 10^exponent; the digits may end in zeros. */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

__extension__ typedef unsigned __int128 Product;

enum { MOST_FIVES = 26 }; /* that are multiplied at once */

static inline uint64_t power_of_five(int exponent) {
    static const uint64_t fives[] = {1,     5,      25,      125,     625,      3125,      15625,
                                     78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125};
    return fives[exponent / 2] * fives[(exponent + 1) / 2];
}

static uint64_t scale_at_length(uint64_t number, int fives, int shift) {
    uint64_t limbs[16] = {number};
    for (int count = 1; fives > 0; fives -= MOST_FIVES, count++) {
        uint64_t factor = power_of_five(MIN(fives, MOST_FIVES));
        Product carry = 0;
        for (int i = 0; i <= count; i++, carry >>= 64)
            limbs[i] = (uint64_t)(carry += (Product)limbs[i] * factor);
    }
    return (uint64_t)(((Product)limbs[shift / 64 + 1] << 64 | limbs[shift / 64]) >> shift % 64);
}

/* number × 5^fives / 2^shift, rounded down. */
static inline uint64_t scale(uint64_t number, int fives, int shift) {
    return fives <= MOST_FIVES ? (uint64_t)((Product)number * power_of_five(fives) >> shift)
                               : scale_at_length(number, fives, shift);
}

/* The shortest decimal that rounds to `size`, after Giulietti (2020): scaled so that neighbouring doubles are
 * 1 to 10 apart, it is the one multiple of ten within reach, or else the nearest whole number. The scaling is
 * exact here, so it needs no table of approximations. False for subnormals, and from 2^53. */
static inline bool shortest_by_scaling(double size, Decimal *decimal) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    int halvings = 1075 - (int)(bits >> 52);
    if (halvings < 0 || halvings == 1075)
        return false;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    uint64_t quarters = (fraction | UINT64_C(1) << 52) << 2;
    int decimals = (halvings * 315653 + (1 << 20) - 1) >> 20; /* log10(2^halvings), rounded up */
    int shift = halvings - decimals + 2;
    /* The midpoints to the neighbours are never whole, as they have too few factors of two. */
    uint64_t below = scale(quarters - (fraction ? 2 : 1), decimals, shift);
    uint64_t highest = scale(quarters + 2, decimals, shift);
    uint64_t nearest = (scale(quarters, decimals, shift - 1) + 1) / 2;
    uint64_t round = highest - highest % 10;
    *decimal = (Decimal){round > below ? round : nearest, -decimals};
    return decimal->digits > below;
}

/* What "%.*e" wrote. */
static Decimal read_scientific(const char *text, int precision) {
    Decimal decimal = {0, (int)strtol(strchr(text, 'e') + 1, NULL, 10) - precision};
    for (const char *at = text; *at != 'e'; at++)
        if (*at != '.')
            decimal.digits = 10 * decimal.digits + (uint64_t)(*at - '0');
    return decimal;
}

static Decimal shortest_by_trial(double size) {
    char text[32];
    int precision = isnormal(size) ? 14 : 0;
    for (;; precision++) {
        g_snprintf(text, sizeof text, "%.*e", precision, size);
        if (precision == 16 || strtod(text, NULL) == size)
            break;
    }
    return read_scientific(text, precision);
}

/* The digits of a number below 10^8, one to a byte, the first lowest. All the divisions of a step are done
 * in one multiplication. */
static inline uint64_t eight_digits(uint64_t number) {
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

static inline void put_eight(char *at, uint64_t digits) {
    uint64_t text = GUINT64_TO_LE(digits | 0x3030303030303030);
    memcpy(at, &text, sizeof text);
}

/* Significant digits, followed by zeros; the point comes after `point` of them. */
typedef struct {
    char text[48];
    int first, count, point;
} Digits;

static inline void spell(Decimal decimal, Digits *digits) {
    uint64_t top = decimal.digits / 10000000000000000;
    uint64_t middle = eight_digits(decimal.digits / 100000000 % 100000000);
    uint64_t low = eight_digits(decimal.digits % 100000000);
    memset(digits->text, '0', sizeof digits->text);
    digits->text[0] = (char)('0' + top);
    put_eight(digits->text + 1, middle);
    put_eight(digits->text + 9, low);
    digits->first = top ? 0 : middle ? 1 + __builtin_ctzll(middle) / 8 : 9 + __builtin_ctzll(low) / 8;
    int end = low ? 17 - __builtin_clzll(low) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
    digits->count = end - digits->first;
    digits->point = 17 - digits->first + decimal.exponent;
}

static char *put_exponent(char *at, int exponent) {
    int length = abs(exponent) < 100 ? 2 : 3;
    at[0] = 'e';
    at[1] = exponent < 0 ? '-' : '+';
    put_eight(at + 2, eight_digits((uint64_t)abs(exponent)) >> 8 * (8 - length));
    return at + 2 + length;
}

/* Copies are of a fixed length, which is faster; what lies past the end is left to be overwritten. */
static inline char *put_digits(char *at, const Digits *digits) {
    const char *text = digits->text + digits->first;
    int point = digits->point;
    int count = digits->count;
    if (point > -4 && point <= 0) {
        memset(at, '0', 8);
        at[1] = '.';
        memcpy(at + 2 - point, text, 17);
        return at + 2 - point + count;
    }
    bool plain = point > 0 && point <= 15;
    int whole = plain ? point : 1;
    memcpy(at, text, 16);
    at[whole] = '.';
    memcpy(at + whole + 1, text + whole, 16);
    at += count > whole ? count + 1 : whole;
    return plain ? at : put_exponent(at, point - 1);
}

static inline char *put_shortest(char *at, double value, int *count) {
    double size = fabs(value);
    *at = '-';
    at += value < 0;
    if (size < 1e8 && size == (double)(int32_t)size) {
        uint64_t digits = eight_digits((uint64_t)(int32_t)size);
        int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
        put_eight(at, digits >> 8 * zeros);
        return at + (*count = 8 - zeros);
    }
    Decimal decimal;
    if (!shortest_by_scaling(size, &decimal))
        decimal = shortest_by_trial(size);
    Digits digits;
    spell(decimal, &digits);
    *count = digits.count;
    return put_digits(at, &digits);
}

char *number_append(char *at, double value) {
    return isfinite(value) ? put_shortest(at, value, &(int){0})
                           : g_stpcpy(at, put_special(&(NumberText){0}, value));
}

const char *number_exact(NumberText *out, double value) {
    *number_append(out->text, value) = '\0';
    return out->text;
}

/* size × 10^decimals, rounded exactly as printf rounds. False outside the range of everyday numbers, in which
 * this is ten times as fast. */
static bool round_scaled(double size, int decimals, uint64_t *whole) {
    if (decimals < 0 || decimals > MOST_FIVES || !(size > 1e-20))
        return false;
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    int shift = 53 - exponent - decimals;
    if (shift < 1)
        return false;
    Product scaled = (Product)mantissa * power_of_five(decimals);
    Product rounded = (scaled + ((Product)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    *whole = (uint64_t)rounded;
    return rounded < 10000000000000000;
}

static Decimal round_significant(double size, int digits) {
    int decimals = digits - (int)floor(log10(size)); /* one too many, unless the logarithm was rounded up */
    uint64_t whole, most = power_of_five(MIN(digits, 16)) << MIN(digits, 16);
    for (int tries = 0; digits < 16 && tries < 2 && round_scaled(size, decimals, &whole); tries++, decimals--)
        if (whole <= most)
            return (Decimal){whole, -decimals};
    char text[40];
    g_snprintf(text, sizeof text, "%.*e", MIN(digits, 17) - 1, size);
    return read_scientific(text, MIN(digits, 17) - 1);
}

const char *number_label(NumberText *out, double value) {
    if (!isfinite(value))
        return put_special(out, value);
    int count;
    *put_shortest(out->text, value, &count) = '\0';
    if (count > 15) {
        Digits digits;
        spell(round_significant(fabs(value), 15), &digits);
        *put_digits(out->text + (value < 0), &digits) = '\0';
    }
    return out->text;
}

int number_decimals(double value, int digits) {
    if (value == 0 || !isfinite(value))
        return 0;
    Digits spelt;
    spell(round_significant(fabs(value), digits), &spelt);
    return MAX(spelt.count - spelt.point, 0);
}

/* whole / 10^decimals, where both are below 10^16. */
static const char *put_fixed(NumberText *out, bool negative, uint64_t whole, int decimals) {
    char digits[16], *at = out->text;
    put_eight(digits, eight_digits(whole / 100000000));
    put_eight(digits + 8, eight_digits(whole % 100000000));
    int point = 16 - decimals, first = 0;
    while (first < point - 1 && digits[first] == '0')
        first++;
    if (negative && whole > 0)
        *at++ = '-';
    for (int i = first; i < 16; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = digits[i];
    }
    *at = '\0';
    return out->text;
}

/* Means of short decimals often lie midway between two roundings. The last bits, which differ among
 * processors, must not choose between them, so such a value is taken as the midpoint itself would be read.
 * With more digits, too many would be that near by chance. */
static double steadied(double value, int decimals) {
    double unit = ldexp((double)power_of_five(decimals), decimals), scaled = value * unit,
           midpoint = floor(scaled) + 0.5;
    return fabs(scaled) < 1e7 && fabs(scaled - midpoint) < 1e-13 * fabs(midpoint) ? midpoint / unit : value;
}

const char *number_fixed(NumberText *out, double value, int decimals) {
    if (!isfinite(value))
        return put_special(out, value);
    if (fabs(value) >= 1e17)
        return put_significant(out, value, 15);
    uint64_t whole;
    if (decimals >= 0 && decimals < 16 && round_scaled(fabs(steadied(value, decimals)), decimals, &whole))
        return put_fixed(out, value < 0, whole, decimals);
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
