#include "lang/quote.h"

#include "lang/lexer.h"

static char *between(char quote, const char *text) {
    if (!g_utf8_validate(text, -1, NULL))
        return NULL;
    for (const char *at = text; *at; at++)
        if (*at == quote || *at == '\n' || *at == '\r' || placeholder_length(at))
            return NULL;
    return g_strdup_printf("%c%s%c", quote, text, quote);
}

char *quote_text(const char *text) {
    return between(strchr(text, '"') ? '\'' : '"', text);
}

char *quote_name(const char *name, bool always) {
    return !always && name_is_plain(name) ? g_strdup(name) : between('`', name);
}

char *quote_value(Value value) {
    NumberText buffer;
    if (value.type == TYPE_FACTOR)
        return quote_text(value.text);
    if (value.type == TYPE_DATE)
        return g_strdup_printf("date(\"%s\")", value_label(value, &buffer));
    if (isinf(value.number))
        return g_strdup(value.number > 0 ? "1/0" : "-1/0");
    return g_strdup(number_exact(&buffer, value.number));
}
