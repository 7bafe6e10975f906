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
