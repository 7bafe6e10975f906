#include "draw.h"

#include "base/caseless.h"

#include <curses.h>
#include <wchar.h>

enum { OWN_COLOUR = -1 };

/* The background is the terminal's own, and may be light or dark. Where there are 256 colours, these are of a
 * middle brightness that reads on both; of the basic eight, only red and magenta do, so the others come last.
 */
static const struct {
    attr_t attributes;
    short basic, middling;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {A_NORMAL, OWN_COLOUR, OWN_COLOUR},
    [STYLE_HEADING] = {A_BOLD, OWN_COLOUR, OWN_COLOUR},
    [STYLE_COLUMN_NAME] = {A_BOLD, OWN_COLOUR, OWN_COLOUR},
    [STYLE_FAINT] = {A_DIM, OWN_COLOUR, OWN_COLOUR},
    [STYLE_CODE] = {A_NORMAL, COLOR_MAGENTA, 31},
    [STYLE_WARNING] = {A_NORMAL, COLOR_RED, 166},
    [STYLE_ERROR] = {A_BOLD, COLOR_RED, 196},
    [STYLE_SERIES] = {A_NORMAL, OWN_COLOUR, 32},
    {A_NORMAL, COLOR_RED, 167},
    {A_NORMAL, COLOR_MAGENTA, 28},
    {A_NORMAL, OWN_COLOUR, 133},
    {A_NORMAL, COLOR_GREEN, 30},
    {A_NORMAL, COLOR_BLUE, 136},
    {A_NORMAL, COLOR_CYAN, OWN_COLOUR},
};

static attr_t attributes[STYLE_COUNT];

void draw_start(bool colour) {
    colour = colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int style = 0; style < STYLE_COUNT; style++) {
        attributes[style] = looks[style].attributes;
        short ink = (short)(COLORS >= 256 ? looks[style].middling : looks[style].basic);
        if (colour && ink != OWN_COLOUR && init_pair((short)style, ink, OWN_COLOUR) == OK)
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
    draw_page_from(area, page, first, 0);
}

bool draw_page_from(Rect area, const Page *page, size_t first, size_t shift) {
    bool cut = false;
    const char *at = page->text->str;
    size_t line = 0, column = 0;
    for (size_t i = 0; i < page->runs->len && line < first + area.height; i++) {
        PageRun run = g_array_index(page->runs, PageRun, i);
        const char *end = page->text->str + run.end;
        attrset(attributes[run.style]);
        for (; line >= first && at < end && *at != '\n'; at = g_utf8_next_char(at)) {
            gunichar character = g_utf8_get_char(at);
            int width = character_width(character);
            if (column + (size_t)MAX(width, 1) > shift + area.width)
                cut = true;
            else if (column >= shift)
                draw_character(area.top + line - first, area.left + column - shift, character, width);
            column += (size_t)width;
        }
        at = end;
        if (end[-1] == '\n') {
            line++;
            column = 0;
        }
    }
    attrset(A_NORMAL);
    return cut;
}

/* Goes through the matches in a page's text. It starts as {page, text}. */
typedef struct {
    const Page *page;
    const char *text;
    const char *at, *line_start;
    size_t line;
} Match;

static bool next_match(Match *match) {
    if (!match->line_start)
        match->line_start = match->page->text->str;
    match->at =
        caseless_find(match->at ? caseless_prefix(match->at, match->text) : match->line_start, match->text);
    for (const char *end; match->at && (end = strchr(match->line_start, '\n')) && end < match->at;
         match->line++)
        match->line_start = end + 1;
    return match->at;
}

void draw_matches(Rect area, const Page *page, size_t first, size_t shift, const char *text) {
    for (Match match = {page, text}; next_match(&match) && match.line < first + area.height;) {
        size_t column = text_slice_width(match.line_start, (size_t)(match.at - match.line_start)) - shift;
        if (match.line >= first && column < area.width)
            draw_highlight((Rect){area.top + match.line - first, area.left + column, 1,
                                  MIN(text_width(text), area.width - column)});
    }
}

size_t page_find(const Page *page, const char *text, size_t from, size_t to, bool last) {
    size_t found = NO_LINE;
    for (Match match = {page, text}; (last || found == NO_LINE) && next_match(&match) && match.line < to;)
        found = match.line >= from ? match.line : found;
    return found;
}

void draw_link(Rect area) {
    mvchgat((int)area.top, (int)area.left, (int)area.width, A_UNDERLINE,
            (short)PAIR_NUMBER(attributes[STYLE_CODE]), NULL);
}

void draw_marker(size_t line, size_t column, gunichar symbol) {
    attrset(attributes[STYLE_ERROR] | A_REVERSE);
    draw_character(line, column, symbol, 1);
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
    return text_count_lines(page->text->str, page->text->len);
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
