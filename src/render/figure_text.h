/* Figures as character cells: Braille and box drawing, or plain ASCII if the page asks for it. */
#pragma once

#include "render/page.h"
#include "result/figure.h"

/* Adds whole lines to the page: at most `height` of them, none wider than `width`. Any size will do; what
 * there is no room for is left out. */
void figure_text(Page *page, const Figure *figure, size_t width, size_t height);

/* At the size that the figure asks for, or else the page's width and a height that suits it. */
void figure_text_in_flow(Page *page, const Figure *figure);
