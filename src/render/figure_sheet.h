/* Sheets in character cells. Each kind draws from the top of its window, and says what it had no room for. */
#pragma once

#include "render/figure_marks.h"
#include "result/sheet.h"

Sight draw_sheet(const Canvas *window, const Sheet *sheet);
/* The rows that suit it at a width. */
int sheet_height(const Sheet *sheet, int width);

Sight draw_pairs(const Canvas *window, const Sheet *sheet);
int pairs_height(const Sheet *sheet, int width);

Sight draw_heatmap(const Canvas *window, const Sheet *sheet);
int heatmap_height(const Sheet *sheet, int width);

Sight draw_glyphs(const Canvas *window, const Sheet *sheet);
int glyphs_height(const Sheet *sheet, int width);

/* A window with bare axes, whose ranges reach nearly to its edges. */
Area bare_area(Canvas window, Extent x, Extent y);

/* In the middle of a row of the window, cut to fit. */
void canvas_centred(const Canvas *window, int row, const char *text, Style style);
