/* A mosaic in character cells. */
#pragma once

#include "render/figure_canvas.h"
#include "result/mosaic.h"

void draw_mosaic(const Canvas *window, const Mosaic *mosaic);

/* The rows that suit it, where `usual` suit a scatter plot. */
int mosaic_height(const Mosaic *mosaic, int usual);
