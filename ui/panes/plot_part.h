/* Moving about a sheet or a tree, which is zoomed and panned by whole rows and columns. */
#pragma once

#include "pane.h"
#include "plot_view.h"

/* 1 to zoom in, -1 to zoom out, or 0. */
static inline int order_zoom(Order order) {
    return (order == ZOOM_IN || order == WHEEL_UP) - (order == ZOOM_OUT || order == WHEEL_DOWN);
}

/* The part to show after an order to pan, zoom, or go to an end. A zoom is about any cursor. */
Part part_moved(const PlotView *view, Order order, Point cursor);

/* "rows 9-16 of 20  ", for each way in which it is not all in view. */
void part_describe(const PlotView *view, Page *caption);
