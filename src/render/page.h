/* Text for a terminal: lines of UTF-8 in runs of one style, with no control character but the line end. A
 * front end turns the styles into escape codes or curses attributes. */
#pragma once

#include "base/text.h"

enum { SERIES_COUNT = 7 };

typedef enum {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_COLUMN_NAME,
    STYLE_FAINT, /* rules, axes, row numbers, notes */
    STYLE_CODE,
    STYLE_WARNING,
    STYLE_ERROR,
    STYLE_SERIES, /* the first of SERIES_COUNT colours for the groups in a plot */
    STYLE_COUNT = STYLE_SERIES + SERIES_COUNT,
} Style;

typedef struct {
    size_t end; /* it starts where the one before ends */
    Style style;
} PageRun;

typedef struct {
    GString *text;
    GArray *runs;  /* of PageRun; none crosses a line end */
    size_t width;  /* to fit */
    size_t column; /* cells used on the last line */
    size_t pending_spaces;
    bool ascii; /* the program's own symbols are spelled in ASCII */
} Page;

Page *page_new(size_t width, bool ascii);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* Any text at all: control characters, line ends included, and broken UTF-8 are drawn as `?`. */
void page_put(Page *page, Style style, const char *text);
void page_put_slice(Page *page, Style style, const char *text, size_t length);
void page_printf(Page *page, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* In at most `width` cells, ending in an ellipsis if it is cut. */
void page_put_cut(Page *page, Style style, const char *text, size_t width);
void page_repeat(Page *page, Style style, const char *text, size_t count);
/* Spaces at the end of a line are dropped. */
void page_spaces(Page *page, size_t count);
void page_end_line(Page *page);
/* An empty line, unless the page is empty or already ends in one. */
void page_gap(Page *page);

/* Flows words on from where the page stands; lines after the first start with `indent` spaces. */
void page_wrap(Page *page, Style style, const char *text, size_t indent);
/* The same, and then ends the line. */
void page_paragraph(Page *page, Style style, const char *text, size_t indent);

/* The cells that page_put would take. */
size_t page_measure(const Page *page, const char *text);

/* With ANSI colours, or plain. For g_free. */
char *page_to_string(const Page *page, bool colour);
