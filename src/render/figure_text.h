/* Figures as character cells: Braille and box drawing, or plain ASCII if the page asks for it. */
#pragma once

#include "render/figure_marks.h"
#include "result/figure.h"

/* Adds whole lines to the page: at most `height` of them, none wider than `width`. Any size will do; what
 * there is no room for is left out. */
void figure_text(Page *page, const Figure *figure, size_t width, size_t height);

/* Where a panel's marks were put, from the first line that was added. Its rulers keep no ticks, and have no
 * axis if the panel has none, or found no room. */
typedef struct {
    int top, left;
    Ruler x, y;
    Sight sight; /* of a sheet */
} PanelPlace;

/* As figure_text, and fills in a place, which starts as zeros, for each panel. */
void figure_text_placed(Page *page, const Figure *figure, size_t width, size_t height, PanelPlace *places);

/* At the size that the figure asks for, or else the page's width and a height that suits it. */
void figure_text_in_flow(Page *page, const Figure *figure);
