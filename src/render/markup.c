#include "render/markup.h"

#include "render/page.h"

void markup_escape(GString *out, const char *text, Speller spell) {
    const char *unusual = text;
    while (g_ascii_isprint(*unusual))
        unusual++;
    g_autoptr(Page) clean = *unusual ? page_new(SIZE_MAX, false) : NULL;
    if (clean) {
        page_put(clean, STYLE_PLAIN, text);
        text = clean->text->str;
    }
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        if (!spell(out, g_utf8_get_char(at), at))
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
}

/* The length of the code that a lone backtick at `at` opens and another closes; 0 if there is none. */
static size_t code_length(const char *at) {
    size_t length = strcspn(at + 1, "`");
    return at[1 + length] == '`' && at[2 + length] != '`' ? length : 0;
}

void markup_escape_with_code(GString *out, const char *text, Speller spell, CodeSpans spans) {
    for (const char *at = text; (at = strchr(at, '`'));) {
        size_t length = code_length(at);
        if (length == 0) {
            at += strspn(at, "`");
            continue;
        }
        g_autofree char *before = g_strndup(text, (size_t)(at - text));
        g_autofree char *code = g_strndup(at + 1, length);
        markup_escape(out, before, spell);
        g_string_append(out, spans.open);
        markup_escape(out, code, spans.spell_code);
        g_string_append(out, spans.close);
        text = at += length + 2;
    }
    markup_escape(out, text, spell);
}

void markup_escape_lines(GString *out, const char *text, Speller spell) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        g_autofree char *line = g_strndup(text, length - (length && text[length - 1] == '\r'));
        markup_escape(out, line, spell);
        g_string_append_c(out, '\n');
    }
}

const char *markup_padding(NumberText *out, const CellColumn *column, const char *cell) {
    if (!cell_is_aligned(column, cell))
        return "";
    size_t own = strlen(cell) - cell_whole_length(cell);
    size_t length = MIN(column->decimals - own, sizeof out->text - 1);
    memset(out->text, '0', length);
    if (own == 0)
        out->text[0] = '.';
    out->text[length] = '\0';
    return out->text;
}
