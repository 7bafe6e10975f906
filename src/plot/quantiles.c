/* Normal quantile plots. */
#include "base/checkpoint.h"
#include "numeric/distributions.h"
#include "numeric/grouped.h"
#include "numeric/sort.h"
#include "plot/columns.h"

/* The line through the quartiles of one group's values, which it rearranges. */
static void draw_quartile_line(Plot *plot, Panel *panel, double *values, size_t count, double reach) {
    double quartiles[2];
    quantiles_in_place(values, count, (double[]){0.25, 0.75}, 2, quartiles);
    Scale scale = panel->y.scale;
    double low = scale_forward(scale, quartiles[0]) / 2;
    double high = scale_forward(scale, quartiles[1]) / 2;
    double rise = (high - low) / normal_quantile(0.75) * reach;
    const double *y =
        COORDINATES(plot, scale_back(scale, low + high - rise), scale_back(scale, low + high + rise));
    panel_add(plot->arena, panel, (Marks){MARK_LINE, 2, COORDINATES(plot, -reach, reach), y, .guide = true});
}

/* Blom's plotting positions for ten values or fewer, and Hazen's for more. */
static double normal_score(size_t rank, size_t count) {
    double offset = count <= 10 ? 0.375 : 0.5;
    return normal_quantile(((double)rank + 1 - offset) / ((double)count + 1 - 2 * offset));
}

Panel *start_quantiles(Plot *plot, Cases *cases) {
    enum { MOST_LINES = 12 };
    if (plot->x.log)
        return refuse_null(
            plot->ctx,
            "normal quantiles are on the x axis, and have no log scale; `log=y` is for the values");
    Split split;
    cases->x.name = "normal quantile";
    double *scores = plot_numbers(plot, cases->count, &cases->x);
    mem_auto uint32_t *order = scores ? mem_new(plot->ctx, uint32_t, cases->count) : NULL;
    Panel *panel =
        order && split_by(plot, cases->group.column, cases->count, &split) ? plot_panel(plot, cases) : NULL;
    double *values = panel ? split_values(plot, &split, cases->y.column->numbers) : NULL;
    if (!values)
        return NULL;
    for (size_t group = 0; group < split.count; group++) {
        size_t start = split.starts[group];
        size_t count = split_size(&split, group);
        if (!sort_order(plot->ctx, values + start, count, order))
            return NULL;
        for (size_t rank = 0; 2 * rank < count; rank++) {
            if (!checkpoint(plot->ctx, 2 * rank + 1, count))
                return NULL;
            double score = normal_score(rank, count);
            scores[rows_at(split.order, start + order[count - 1 - rank])] = -score;
            scores[rows_at(split.order, start + order[rank])] = score;
        }
        if (split.count <= MOST_LINES)
            draw_quartile_line(plot, panel, values + start, count, -normal_score(0, count));
    }
    return panel;
}

bool plot_quantiles(Plot *plot, Cases cases) {
    cases.y = cases.x;
    cases.x = (Variate){0};
    if (!plot_needs_numbers(plot, cases.y, "a quantile plot", "`plot bar` counts its levels") ||
        !cases_complete(plot, &cases))
        return false;
    Panel *panel = start_quantiles(plot, &cases);
    return panel && plot_points(plot, panel, &cases, false);
}
