#include "plot/scree.h"

bool plot_scree(Plot *plot, const Ordination *ordination) {
    size_t count = ordination->component_count;
    if (count == 0)
        return refuse(plot->ctx, "these axes have no eigenvalues; judge their fit with `plot shepard`");
    Cases cases = {count, {"component"}, {"eigenvalue"}};
    double *x = plot_numbers(plot, count, &cases.x);
    double *y = x ? plot_numbers(plot, count, &cases.y) : NULL;
    if (!y)
        return false;
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        x[k] = (double)k + 1;
        sum += y[k] = ordination->eigenvalues[k];
    }
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    if (!panel)
        return false;
    plot->figure->title = ordination->title;
    panel->x.whole = true;
    axis_include(&panel->y, &(double){0}, 1);
    if (fabs(sum / ordination->total - 1) < 1e-9) {
        panel_add(plot->arena, panel,
                  (Marks){MARK_RULES, 1, .y = COORDINATES(plot, sum / (double)count), .guide = true});
        plot_caption(plot, "The rule is at the mean eigenvalue.");
    }
    return plot_add_curve(plot, panel, cases.x.column->numbers, cases.y.column->numbers, cases.count,
                          NO_GROUP) &&
           plot_points(plot, panel, &cases, count <= 30);
}
