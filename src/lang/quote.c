#include "lang/quote.h"

#include "lang/lexer.h"

static bool fits_a_line(const char *text) {
    return g_utf8_validate(text, -1, NULL) && !strpbrk(text, "\r\n");
}

/* How much of the text can stand between those quotes: up to one of them, or to the inside of a {name}. */
static size_t quotable_length(const char *text, char quote) {
    size_t length = 0;
    while (text[length] && text[length] != quote)
        if (placeholder_length(text + length++))
            break;
    return length;
}

char *quote_text(const char *text) {
    if (!fits_a_line(text))
        return NULL;
    GString *pieces = g_string_new(NULL);
    size_t count = 0;
    do {
        char quote = quotable_length(text, '\'') > quotable_length(text, '"') ? '\'' : '"';
        size_t length = quotable_length(text, quote);
        g_string_append_printf(pieces, "%s%c%.*s%c", count++ ? ", " : "", quote, (int)length, text, quote);
        text += length;
    } while (*text);
    if (count > 1)
        g_string_append(g_string_prepend(pieces, "paste("), ", sep=\"\")");
    return g_string_free(pieces, FALSE);
}

char *quote_name(const char *name, bool always) {
    if (!always && name_is_plain(name))
        return g_strdup(name);
    return fits_a_line(name) && !name[quotable_length(name, '`')] ? g_strdup_printf("`%s`", name) : NULL;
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
