/* Scatter plots, and the smoothers through them. */
#include "base/text.h"
#include "numeric/grouped.h"
#include "numeric/loess.h"
#include "plot/columns.h"
#include "plot/ticks.h"

enum { MOST_SMOOTHED_GROUPS = 200, FEWEST_FOR_LOESS = 7 };
static const double LOESS_SPAN = 0.75;

/* One group's values in the units in which the axes are even, and a curve through them to fill in. */
typedef struct {
    const double *x, *y;
    size_t count;
    double *curve_x, *curve_y;
} Smoothing;

static bool fit_line(Context *ctx, Smoothing *s) {
    Grouping all = one_group(s->count);
    double mean_x, mean_y, sd_x;
    if (!grouped_means(ctx, all, s->x, &mean_x, NULL) || !grouped_means(ctx, all, s->y, &mean_y, NULL) ||
        !grouped_sds(ctx, all, s->x, &mean_x, &sd_x))
        return false;
    double per_sd = 0;
    for (size_t i = 0; i < s->count; i++)
        per_sd += (s->x[i] - mean_x) / sd_x * ((s->y[i] - mean_y) / (double)(s->count - 1));
    for (size_t k = 0; k < CURVE_POINTS; k++)
        s->curve_y[k] = mean_y + (s->curve_x[k] - mean_x) / sd_x * per_sd;
    return true;
}

static bool fit_loess(Context *ctx, Smoothing *s) {
    g_autoptr(Arena) arena = arena_new();
    Loess *loess = loess_new(ctx, arena, s->x, s->count, LOESS_SPAN, 2);
    if (!loess || !loess_fit(ctx, loess, s->y, NULL))
        return false;
    for (size_t k = 0; k < CURVE_POINTS; k++)
        s->curve_y[k] = loess_at(loess, s->curve_x[k]);
    return true;
}

static bool draw_curve(Plot *plot, Panel *panel, Smoothing s, Extent range, int32_t group) {
    s.curve_x = arena_make(plot->arena, double, CURVE_POINTS);
    s.curve_y = arena_make(plot->arena, double, CURVE_POINTS);
    extent_divide(range, CURVE_POINTS, s.curve_x);
    if (!(plot->smooth == SMOOTH_LINE ? fit_line : fit_loess)(plot->ctx, &s))
        return false;
    for (size_t k = 0; k < CURVE_POINTS; k++) {
        s.curve_x[k] = scale_back(panel->x.scale, s.curve_x[k]);
        s.curve_y[k] = scale_back(panel->y.scale, s.curve_y[k]);
    }
    return plot_add_curve(plot, panel, s.curve_x, s.curve_y, CURVE_POINTS, group);
}

bool draw_smooth(Plot *plot, Panel *panel, const Cases *cases) {
    if (plot->smooth == SMOOTH_NONE)
        return true;
    const char *way_out = "leave out `smooth=`";
    Split split;
    if (!plot_needs_numbers(plot, cases->x, "a smoother", way_out) ||
        !plot_needs_numbers(plot, cases->y, "a smoother", way_out) ||
        !split_by(plot, cases->group.column, cases->count, &split))
        return false;
    if (split.count > MOST_SMOOTHED_GROUPS)
        return refuse(plot->ctx,
                      "`%s` has %zu groups, and at most %d can have a smoother each; choose some with `if`",
                      cases->group.name, split.count, MOST_SMOOTHED_GROUPS);
    double *x = split_values(plot, &split, cases->x.column->numbers);
    double *y = x ? split_values(plot, &split, cases->y.column->numbers) : NULL;
    if (!y)
        return false;
    for (size_t i = 0; i < cases->count; i++) {
        x[i] = scale_forward(panel->x.scale, x[i]);
        y[i] = scale_forward(panel->y.scale, y[i]);
    }
    size_t skipped = 0;
    for (size_t group = 0; group < split.count; group++) {
        Smoothing s = {x + split.starts[group], y + split.starts[group], split_size(&split, group)};
        Extent range = extent_of(s.x, s.count);
        if (range.low == range.high || (plot->smooth == SMOOTH_LOESS && s.count < FEWEST_FOR_LOESS))
            skipped++;
        else if (!draw_curve(plot, panel, s, range, cases->group.column ? (int32_t)group : NO_GROUP))
            return false;
    }
    if (skipped)
        result_note(plot->result, "There are too few values of %s for a smoother%s.", cases->x.name,
                    split.count > 1
                        ? arena_printf(plot->scratch, " in %zu group%s", skipped, text_plural(skipped))
                        : "");
    if (skipped < split.count)
        plot_caption(plot, "Line%s: %s.", text_plural(split.count - skipped),
                     plot->smooth == SMOOTH_LINE ? "least squares" : "loess");
    return true;
}

bool plot_scatter(Plot *plot, Cases cases) {
    const Variate *both[] = {&cases.x, &cases.y};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        if (both[i]->column->mixed && !plot_needs_numbers(plot, *both[i], "a scatter plot", ""))
            return false;
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    return panel && plot_points(plot, panel, &cases, false) && draw_smooth(plot, panel, &cases);
}
