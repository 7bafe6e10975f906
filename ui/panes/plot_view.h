/* A figure as the Plot pane shows it: zoomed, drawn to a size, and with its points found again on the page.
 */
#pragma once

#include "render/figure_text.h"

typedef struct {
    int doublings; /* of the scale */
    double x, y;   /* the middle of the view, from -0.5 to 0.5 of each whole axis */
    Part part;     /* of a sheet or a tree, in place of the above; empty for all of it */
} Zoom;

typedef struct {
    Arena *arena;
    const Figure *whole; /* a tree is drawn anew for each view, so its points are the view's own */
    Figure figure;       /* a copy with the zoomed ranges */
    PanelPlace *places;
    struct Point *
        *cells; /* for each panel, once it is searched: the first point in each cell, line by line */
    Page *page;
    size_t height;
    Part extent; /* all of a sheet or a tree; empty for other figures */
} PlotView;

PlotView *plot_view_new(const Figure *figure, Zoom zoom, size_t width, size_t height, bool ascii);
void plot_view_free(PlotView *view);

/* Keeps the view within the whole figure. */
Zoom zoom_bounded(Zoom zoom);

/* It is the same in every view of a figure that is not a tree. */
typedef struct Point {
    size_t panel;
    const Marks *marks; /* NULL for no point */
    size_t index;
} Point;

/* On the page. */
typedef struct {
    int line, column;
} Position;

/* False if it is out of view. */
bool point_position(const PlotView *view, Point point, Position *position);
/* In the figure's table, or NO_ROW. */
size_t point_row(Point point);
Zoom zoom_centred(Zoom zoom, const Figure *figure, Point point);

/* That the cursor can go to. */
bool panel_has_points(const Panel *panel);
Point point_of_row(const Figure *figure, size_t panel, size_t row);
/* Of those in view. Where `heading` is not zero, only those that lie that way count. */
Point point_nearest(const PlotView *view, size_t panel, Position from, Position heading);
Point point_extreme(const Figure *figure, size_t panel, bool highest);
/* In the order of their rows; the same point if it is the last. */
Point point_after(const Figure *figure, Point point, int step);

/* The panel at a position, or else the first. */
size_t plot_view_panel_at(const PlotView *view, Position position);
Position plot_view_middle(const PlotView *view, size_t panel);
