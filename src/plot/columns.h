/* The kinds of plot that are made from columns. Each leaves out the cases that it cannot draw. */
#pragma once

#include "plot/plot.h"

/* Of y against x. */
bool plot_scatter(Plot *plot, Cases cases);
bool plot_binned(Plot *plot, Cases cases);
/* Of x. */
bool plot_histogram(Plot *plot, Cases cases);
bool plot_bars(Plot *plot, Cases cases);
bool plot_quantiles(Plot *plot, Cases cases);
/* Of y for each level of x; a box plot can do without x. */
bool plot_boxes(Plot *plot, Cases cases);
bool plot_interaction(Plot *plot, Cases cases);

/* Their parts, which take complete cases: */

/* The plot's smoother, if it has one, for each group. */
bool draw_smooth(Plot *plot, Panel *panel, const Cases *cases);

/* Means of y in bins of x (or at its levels) as the plot's points. */
bool draw_binned_means(Plot *plot, Panel *panel, const Cases *cases, bool with_intervals);

/* A panel for y against its normal quantiles, which become the cases' x; the points are still to be drawn. */
Panel *start_quantiles(Plot *plot, Cases *cases);
