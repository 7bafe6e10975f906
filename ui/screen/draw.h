/* Puts pages on the screen. Each frame is drawn whole, off screen; ncurses sends only what has changed. */
#pragma once

#include "render/page.h"

typedef struct {
    size_t top, left, height, width;
} Rect;

void draw_start(bool colour);

/* Begins an empty frame, and returns its size. */
Rect draw_begin(void);
/* Shows it, with the cursor in that cell; an empty one hides the cursor. */
void draw_end(Rect cursor);

/* The page from its line `first` on, cut to the area. */
void draw_page(Rect area, const Page *page, size_t first);
/* The same without its first `shift` columns. True if a line goes on past the right edge. */
bool draw_page_from(Rect area, const Page *page, size_t first, size_t shift);
/* Highlights the text, case aside, wherever it is in what that drew. */
void draw_matches(Rect area, const Page *page, size_t first, size_t shift, const char *text);
void draw_blank(Rect area);
/* In reverse video, which needs no colour. */
void draw_highlight(Rect area);

/* Underlined. */
void draw_link(Rect area);
/* A symbol that stands out, one cell wide. */
void draw_marker(size_t line, size_t column, gunichar symbol);

#define NO_LINE SIZE_MAX

/* The first line, or the `last`, from `from` to before `to` that holds the text, case aside; or NO_LINE. */
size_t page_find(const Page *page, const char *text, size_t from, size_t to, bool last);

/* How many lines have been ended. */
size_t page_line_count(const Page *page);

/* As page_put_slice, but goes on to a new line at the page's width, and at a line end. */
void page_put_folded(Page *page, Style style, const char *text, size_t length);
/* A copy with no line wider than the page. */
Page *page_folded(const Page *page);
