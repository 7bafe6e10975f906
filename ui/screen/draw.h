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
void draw_blank(Rect area);
/* In reverse video, which needs no colour. */
void draw_highlight(Rect area);

/* How many lines have been ended. */
size_t page_line_count(const Page *page);

/* As page_put_slice, but goes on to a new line at the page's width, and at a line end. */
void page_put_folded(Page *page, Style style, const char *text, size_t length);
/* A copy with no line wider than the page. */
Page *page_folded(const Page *page);
