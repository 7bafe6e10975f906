/* Cairo's own PNG writer tries every filter on every row, which takes far longer than drawing a figure and
 * does little for one. */
#pragma once

#include "base/context.h"

#include <cairo.h>

/* Of an image surface in CAIRO_FORMAT_RGB24, whose pixels it spoils. */
GBytes *bitmap_png(Context *ctx, cairo_surface_t *surface);
