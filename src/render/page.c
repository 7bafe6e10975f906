#include "render/page.h"

#include <string.h>

Page *page_new(size_t width, bool ascii) {
    Page *page = g_new(Page, 1);
    *page = (Page){.text = g_string_new(NULL),
                   .runs = g_array_new(FALSE, FALSE, sizeof(PageRun)),
                   .width = width,
                   .ascii = ascii};
    return page;
}

void page_free(Page *page) {
    if (!page)
        return;
    g_string_free(page->text, TRUE);
    g_array_unref(page->runs);
    g_free(page);
}

static const char *ascii_spelling(gunichar character) {
    static const struct {
        gunichar character;
        const char *spelling;
    } spellings[] = {{0x2500, "-"},   {0x2502, "|"}, {0x2026, "..."}, {0x00D7, "x"},    {0x00B2, "^2"},
                     {0x03C7, "chi"}, {0x2212, "-"}, {0x00B1, "+/-"}, {0x2264, "<="},   {0x2265, ">="},
                     {0x2022, "*"},   {0x2013, "-"}, {0x2192, "->"},  {0x221A, "sqrt"}, {0x00B7, "."}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (spellings[i].character == character)
            return spellings[i].spelling;
    return NULL;
}

/* One character of any text, as it will be drawn. */
typedef struct {
    const char *bytes;
    size_t length, width;
    size_t used; /* of the text */
} Glyph;

static Glyph glyph_at(const Page *page, const char *at, size_t left) {
    if (g_ascii_isprint(*at))
        return (Glyph){at, 1, 1, 1};
    gunichar character = g_utf8_get_char_validated(at, (gssize)left);
    if (character >= (gunichar)-2)
        return (Glyph){"?", 1, 1, 1};
    size_t length = (size_t)(g_utf8_next_char(at) - at);
    bool turns_text =
        (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
    if (g_unichar_iscntrl(character) || turns_text || character == 0x2028 || character == 0x2029)
        return (Glyph){g_unichar_isspace(character) ? " " : "?", 1, 1, length};
    const char *spelling = page->ascii ? ascii_spelling(character) : NULL;
    if (spelling)
        return (Glyph){spelling, strlen(spelling), strlen(spelling), length};
    return (Glyph){at, length, (size_t)character_width(character), length};
}

/* How many bytes of the text fit in `*width` cells, which becomes the width that they take. */
static size_t fit(const Page *page, const char *text, size_t length, size_t *width) {
    size_t at = 0;
    size_t used = 0;
    while (at < length) {
        Glyph glyph = glyph_at(page, text + at, length - at);
        if (used + glyph.width > *width)
            break;
        used += glyph.width;
        at += glyph.used;
    }
    *width = used;
    return at;
}

static size_t measure_slice(const Page *page, const char *text, size_t length) {
    size_t width = SIZE_MAX / 2;
    fit(page, text, length, &width);
    return width;
}

size_t page_measure(const Page *page, const char *text) {
    return measure_slice(page, text, strlen(text));
}

static void close_run(Page *page, Style style) {
    PageRun *last = page->runs->len ? &g_array_index(page->runs, PageRun, page->runs->len - 1) : NULL;
    if (last && last->style == style && page->text->str[last->end - 1] != '\n')
        last->end = page->text->len;
    else
        g_array_append_val(page->runs, ((PageRun){page->text->len, style}));
}

void page_put_slice(Page *page, Style style, const char *text, size_t length) {
    if (length == 0)
        return;
    if (page->pending_spaces) {
        for (; page->pending_spaces; page->pending_spaces--)
            g_string_append_c(page->text, ' ');
        close_run(page, STYLE_PLAIN);
    }
    for (size_t at = 0; at < length;) {
        Glyph glyph = glyph_at(page, text + at, length - at);
        for (size_t i = 0; i < glyph.length; i++)
            g_string_append_c(page->text, glyph.bytes[i]);
        page->column += glyph.width;
        at += glyph.used;
    }
    close_run(page, style);
}

void page_put(Page *page, Style style, const char *text) {
    page_put_slice(page, style, text, strlen(text));
}

void page_printf(Page *page, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    page_put(page, style, text);
}

void page_put_cut(Page *page, Style style, const char *text, size_t width) {
    size_t length = strlen(text);
    size_t room = width;
    if (fit(page, text, length, &room) == length) {
        page_put(page, style, text);
        return;
    }
    const char *ellipsis = page->ascii && width < 8 ? "~" : "…";
    room = width - MIN(width, page_measure(page, ellipsis));
    page_put_slice(page, style, text, fit(page, text, length, &room));
    page_put(page, style, width ? ellipsis : "");
}

void page_repeat(Page *page, Style style, const char *text, size_t count) {
    for (size_t i = 0; i < count; i++)
        page_put(page, style, text);
}

void page_spaces(Page *page, size_t count) {
    page->pending_spaces += count;
    page->column += count;
}

void page_end_line(Page *page) {
    g_string_append_c(page->text, '\n');
    close_run(page, STYLE_PLAIN);
    page->column = page->pending_spaces = 0;
}

void page_gap(Page *page) {
    if (page->text->len >= 2 && page->text->str[page->text->len - 2] != '\n')
        page_end_line(page);
}

void page_wrap(Page *page, Style style, const char *text, size_t indent) {
    indent = MIN(indent, page->width / 2);
    while (*text) {
        size_t spaces = strspn(text, " \n");
        page_spaces(page, spaces);
        text += spaces;
        size_t length = strcspn(text, " \n");
        /* A relation stays with both its sides: p < 0.05. */
        while (text[length] == ' ' && text[length + 1] && strchr("=<>", text[length + 1]) &&
               text[length + 2] == ' ')
            length += 3 + strcspn(text + length + 3, " \n");
        if (length && page->column > indent &&
            page->column + measure_slice(page, text, length) > page->width) {
            page_end_line(page);
            page_spaces(page, indent);
        }
        size_t room = MAX(page->width - MIN(page->width, page->column), 4);
        length = fit(page, text, length, &room);
        page_put_slice(page, style, text, length);
        text += length;
    }
}

void page_paragraph(Page *page, Style style, const char *text, size_t indent) {
    page_wrap(page, style, text, indent);
    page_end_line(page);
}

char *page_to_string(const Page *page, bool colour) {
    /* Of the basic colours, only red and magenta can be read on both white and black. */
    static const char *const codes[STYLE_COUNT] = {NULL, "1",  "1",  "2",  "35", "31", "1;31",
                                                   NULL, "31", "35", NULL, "32", "34", "36"};
    if (!colour)
        return g_strdup(page->text->str);
    GString *out = g_string_new(NULL);
    for (size_t i = 0, start = 0; i < page->runs->len; i++) {
        PageRun run = g_array_index(page->runs, PageRun, i);
        if (codes[run.style])
            g_string_append_printf(out, "\033[%sm", codes[run.style]);
        g_string_append_len(out, page->text->str + start, (gssize)(run.end - start));
        g_string_append(out, codes[run.style] ? "\033[0m" : "");
        start = run.end;
    }
    return g_string_free(out, FALSE);
}
