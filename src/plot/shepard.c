/* Shepard's diagram: each pair's distance in a map against its dissimilarity. */
#include "plot/shepard.h"

/* Only the corners of the staircase. */
static bool draw_steps(Plot *plot, Panel *panel, const double *x, const double *fits, size_t count) {
    size_t steps = 1, corners = 0;
    for (size_t k = 1; k < count; k++)
        steps += fits[k] != fits[k - 1];
    double *across = arena_array(plot->ctx, plot->arena, double, 2 * steps);
    double *up = across ? arena_array(plot->ctx, plot->arena, double, 2 * steps) : NULL;
    for (size_t start = 0, end = 0; up && start < count; start = end, corners += 2) {
        while (end < count && fits[end] == fits[start])
            end++;
        across[corners] = x[start];
        across[corners + 1] = x[MIN(end, count - 1)];
        up[corners] = up[corners + 1] = fits[start];
    }
    return up && plot_add_curve(plot, panel, across, up, corners, NO_GROUP);
}

bool plot_shepard(Plot *plot, const Scaling *scaling) {
    const Distances *distances = scaling->distances;
    size_t count = triangle_cells(distances->triangle.size);
    Cases cases = {count, {"dissimilarity"}, {"distance in the map"}};
    double *x = plot_numbers(plot, count, &cases.x), *y = x ? plot_numbers(plot, count, &cases.y) : NULL;
    mem_auto double *fits = mem_new(plot->ctx, double, scaling->starts ? count : 1);
    if (!y || !fits || !scaling_pairs(plot->ctx, scaling, x, y, fits))
        return false;
    plot->figure->title = arena_printf(plot->arena, "Shepard diagram: %s", distances->title);
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    if (!panel || !plot_points(plot, panel, &cases, false))
        return false;
    if (scaling->starts) {
        plot_caption(plot, "A point is a pair of rows. The steps are the monotone fit; stress %s.",
                     ROUNDED(scaling->stress, 3));
        return draw_steps(plot, panel, x, fits, count);
    }
    plot_caption(plot, "A point is a pair of rows. On the line, the map is exact.");
    const double *ends = COORDINATES(plot, distances->min, distances->max);
    return plot_add_curve(plot, panel, ends, ends, 2, NO_GROUP);
}
