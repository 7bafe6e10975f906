#include "draw.h"

#include <curses.h>
#include <wchar.h>

enum { OWN_COLOUR = -1 };

/* Only the terminal's own basic colours, on its own background, so that light and dark themes both work. */
static const struct {
    attr_t attributes;
    short colour;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {A_NORMAL, OWN_COLOUR},
    [STYLE_HEADING] = {A_BOLD, OWN_COLOUR},
    [STYLE_COLUMN_NAME] = {A_BOLD, OWN_COLOUR},
    [STYLE_FAINT] = {A_DIM, OWN_COLOUR},
    [STYLE_CODE] = {A_NORMAL, COLOR_CYAN},
    [STYLE_WARNING] = {A_NORMAL, COLOR_YELLOW},
    [STYLE_ERROR] = {A_BOLD, COLOR_RED},
    [STYLE_SERIES] = {A_NORMAL, COLOR_BLUE},
    {A_NORMAL, COLOR_RED},
    {A_NORMAL, COLOR_GREEN},
    {A_NORMAL, COLOR_MAGENTA},
    {A_NORMAL, COLOR_CYAN},
    {A_NORMAL, COLOR_YELLOW},
    {A_NORMAL, OWN_COLOUR},
};

static attr_t attributes[STYLE_COUNT];

void draw_start(bool colour) {
    colour = colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int style = 0; style < STYLE_COUNT; style++) {
        attributes[style] = looks[style].attributes;
        if (colour && looks[style].colour != OWN_COLOUR &&
            init_pair((short)style, looks[style].colour, OWN_COLOUR) == OK)
            attributes[style] |= COLOR_PAIR(style);
    }
}

Rect draw_begin(void) {
    erase();
    return (Rect){0, 0, (size_t)getmaxy(stdscr), (size_t)getmaxx(stdscr)};
}

void draw_end(Rect cursor) {
    move((int)cursor.top, (int)cursor.left);
    refresh();
    curs_set(cursor.width > 0);
}

/* What the locale cannot show, or would give another width, is drawn as question marks. */
static void draw_character(size_t row, size_t column, gunichar character, int width) {
    move((int)row, (int)column);
    if (character < 0x80)
        addch(character);
    else if (wcwidth((wchar_t)character) == width)
        addnwstr(&(wchar_t){(wchar_t)character}, 1);
    else if (width > 0)
        addnstr("??", width);
}

void draw_page(Rect area, const Page *page, size_t first) {
    const char *at = page->text->str;
    size_t line = 0, column = 0;
    for (size_t i = 0; i < page->runs->len && line < first + area.height; i++) {
        PageRun run = g_array_index(page->runs, PageRun, i);
        const char *end = page->text->str + run.end;
        attrset(attributes[run.style]);
        for (; line >= first && at < end && *at != '\n'; at = g_utf8_next_char(at)) {
            gunichar character = g_utf8_get_char(at);
            int width = character_width(character);
            if (column + (size_t)MAX(width, 1) <= area.width)
                draw_character(area.top + line - first, area.left + column, character, width);
            column += (size_t)width;
        }
        at = end;
        if (end[-1] == '\n') {
            line++;
            column = 0;
        }
    }
    attrset(A_NORMAL);
}

void draw_blank(Rect area) {
    for (size_t row = 0; row < area.height; row++)
        mvhline((int)(area.top + row), (int)area.left, ' ', (int)area.width);
}

void draw_highlight(Rect area) {
    for (size_t row = 0; row < area.height; row++)
        mvchgat((int)(area.top + row), (int)area.left, (int)area.width, A_REVERSE, 0, NULL);
}

size_t page_line_count(const Page *page) {
    size_t count = 0;
    for (const char *at = page->text->str; (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

void page_put_folded(Page *page, Style style, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        gunichar character = g_utf8_get_char_validated(text, end - text);
        bool valid = g_unichar_validate(character);
        size_t bytes = valid ? (size_t)(g_utf8_next_char(text) - text) : 1;
        size_t width = valid ? (size_t)character_width(character) : 1;
        if (*text == '\n' || (page->column > 0 && page->column + width > page->width))
            page_end_line(page);
        if (*text != '\n')
            page_put_slice(page, style, text, bytes);
        text += bytes;
    }
}

Page *page_folded(const Page *page) {
    Page *folded = page_new(page->width, page->ascii);
    for (size_t i = 0, start = 0; i < page->runs->len; i++) {
        PageRun run = g_array_index(page->runs, PageRun, i);
        page_put_folded(folded, run.style, page->text->str + start, run.end - start);
        start = run.end;
    }
    return folded;
}
