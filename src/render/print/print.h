/* Figures for print, through cairo. */
#pragma once

#include "result/figure.h"

typedef enum { PRINT_SVG, PRINT_PNG, PRINT_PDF } PrintFormat;

/* The whole file. Text is drawn as outlines in an SVG, so that it looks alike everywhere and can never be
 * markup. */
GBytes *print_figure(Context *ctx, const Figure *figure, PrintFormat format);
