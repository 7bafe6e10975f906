/* What a report has beyond a plain web page: its look, on screen and on paper, and drawn figures. */
#pragma once

#include "result/figure.h"

/* For the end of the page's head. */
extern const char html_report_head[];

/* As SVG whose ids start with the figure's number or, if that would be large, as PNG. */
bool html_report_figure(Context *ctx, GString *out, const Figure *figure, size_t number);
