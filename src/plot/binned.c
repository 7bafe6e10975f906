/* Means of y in bins of x that hold about equal counts. */
#include "numeric/distributions.h"
#include "numeric/grouped.h"
#include "numeric/sort.h"
#include "plot/columns.h"

/* Numbers the bins that are not empty from `*count` on, and gives each of one group's cases its own. Bin k of
 * b ends at the sorted x of rank (n - 1) k / b, and keeps ties together. */
static void number_bins(const double *x, const uint32_t *order, size_t n, size_t bins, int32_t *ids,
                        size_t *count) {
    size_t rank = 0;
    for (size_t bin = 1; bin <= bins; bin++) {
        size_t start = rank;
        for (double end = x[order[(n - 1) * bin / bins]]; rank < n && x[order[rank]] <= end; rank++)
            ids[order[rank]] = (int32_t)*count;
        *count += rank > start;
    }
}

static bool find_bins(Plot *plot, const Cases *cases, Grouping *by) {
    Split split;
    int32_t *ids = arena_array(plot->ctx, plot->scratch, int32_t, cases->count);
    mem_auto int32_t *split_ids = mem_new(plot->ctx, int32_t, cases->count);
    mem_auto uint32_t *order = mem_new(plot->ctx, uint32_t, cases->count);
    if (!ids || !split_ids || !order || !split_by(plot, cases->group.column, cases->count, &split))
        return false;
    const double *places = plot_places(plot, cases->x);
    const double *x = places ? split_values(plot, &split, places) : NULL;
    *by = (Grouping){cases->count, 0, ids};
    for (size_t group = 0; x && group < split.count; group++) {
        size_t start = split.starts[group];
        size_t n = split_size(&split, group);
        if (!sort_order(plot->ctx, x + start, n, order))
            return false;
        size_t bins = cases->x.column->type == TYPE_FACTOR ? n
                      : plot->bins                         ? plot->bins
                                                           : CLAMP(n / 8, 2, 10);
        number_bins(x + start, order, n, MIN(bins, 2 * n), split_ids + start, &by->count);
    }
    for (size_t i = 0; x && i < cases->count; i++)
        ids[rows_at(split.order, i)] = split_ids[i];
    return x;
}

static bool is_binary(const Column *column) {
    for (size_t i = 0; i < column->length; i++)
        if (column->numbers[i] != 0 && column->numbers[i] != 1)
            return false;
    return true;
}

/* Wilson's (1927), which stays between 0 and 1. */
static Extent proportion_interval(double p, double n, double level) {
    double z = t_critical(level, INFINITY);
    double middle = p + z * z / (2 * n);
    double half = z * sqrt((p * (1 - p) + z * z / (4 * n)) / n);
    return (Extent){fmax((middle - half) / (1 + z * z / n), 0), fmin((middle + half) / (1 + z * z / n), 1)};
}

static Extent mean_interval(double mean, double sd, double n, double level) {
    double half = n > 1 ? t_critical(level, n - 1) * sd / sqrt(n) : NAN;
    return (Extent){mean - half, mean + half};
}

/* Of each bin: the cases' weights are the trials behind proportions. */
static bool average(Plot *plot, const Cases *cases, Grouping by, const Column *of, Variate *means,
                    double *sizes) {
    Column *column = column_keep(plot->arena, column_new_like(plot->ctx, of, by.count));
    if (!(means->column = column))
        return false;
    if (!cases->weights)
        return grouped_means(plot->ctx, by, of->numbers, column->numbers, sizes);
    if (!grouped_sums(plot->ctx, by, cases->weights->numbers, sizes, NULL))
        return false;
    memset(column->numbers, 0, by.count * sizeof *column->numbers);
    for (size_t i = 0; i < by.rows; i++)
        column->numbers[by.ids[i]] += cases->weights->numbers[i] / sizes[by.ids[i]] * of->numbers[i];
    return true;
}

/* A factor's value in each bin, where it has just one. */
static bool level_of_bins(Plot *plot, Grouping by, const Column *factor, Variate *levels) {
    g_autoptr(Rows) members = rows_new(plot->ctx, by.count);
    for (size_t i = 0; members && i < by.rows; i++)
        members->at[by.ids[i]] = (Row)i;
    return members && (levels->column = column_keep(plot->arena, column_take(plot->ctx, factor, members)));
}

static bool draw_intervals(Plot *plot, Panel *panel, const Cases *cases, Grouping by, const Cases *means,
                           const double *sizes) {
    Marks intervals;
    double *lower = plot_numbers(plot, by.count, NULL);
    double *upper = plot_numbers(plot, by.count, NULL);
    mem_auto double *sds = mem_new(plot->ctx, double, by.count);
    if (!lower || !upper || !sds || !plot_point_marks(plot, means, &intervals) ||
        !grouped_sds(plot->ctx, by, cases->y.column->numbers, intervals.y, sds))
        return false;
    bool proportions = is_binary(cases->y.column);
    for (size_t k = 0; k < by.count; k++) {
        Extent interval = proportions ? proportion_interval(intervals.y[k], sizes[k], plot->level)
                                      : mean_interval(intervals.y[k], sds[k], sizes[k], plot->level);
        lower[k] = interval.low;
        upper[k] = interval.high;
    }
    panel_add(
        plot->arena, panel,
        (Marks){MARK_SEGMENTS, by.count, intervals.x, lower, intervals.x, upper, .groups = intervals.groups});
    plot_caption(plot, "Points: %s in bins, with %s%% intervals.", proportions ? "proportions" : "means",
                 NUMBER(100 * plot->level));
    return true;
}

bool draw_binned_means(Plot *plot, Panel *panel, const Cases *cases, bool with_intervals) {
    Grouping by;
    if (!find_bins(plot, cases, &by))
        return false;
    Cases means = {by.count};
    const Column *x = cases->x.column;
    mem_auto double *sizes = mem_new(plot->ctx, double, by.count);
    return sizes &&
           (x->type == TYPE_FACTOR ? level_of_bins(plot, by, x, &means.x)
                                   : average(plot, cases, by, x, &means.x, sizes)) &&
           average(plot, cases, by, cases->y.column, &means.y, sizes) &&
           (!cases->group.column || level_of_bins(plot, by, cases->group.column, &means.group)) &&
           (!with_intervals || draw_intervals(plot, panel, cases, by, &means, sizes)) &&
           plot_points(plot, panel, &means, true);
}

/* A factor of two levels stands for the share of its second. */
static bool code_outcome(Plot *plot, Variate *y) {
    if (y->column->type != TYPE_FACTOR || y->column->mixed)
        return true;
    if (!plot_as_factor(plot, y))
        return false;
    Variate factor = *y;
    if (factor.column->levels->count != 2)
        return true;
    double *codes = plot_numbers(plot, factor.column->length, y);
    for (size_t i = 0; codes && i < factor.column->length; i++)
        codes[i] = column_missing(factor.column, i) ? NAN : (double)factor.column->codes[i];
    y->name = arena_printf(plot->arena, "%s = %s", y->name, levels_text(factor.column->levels, 1));
    return codes;
}

bool plot_binned(Plot *plot, Cases cases) {
    if (!code_outcome(plot, &cases.y) ||
        !plot_needs_numbers(plot, cases.y, "a binned plot",
                            "compare it with one level, as in `(g == \"a\") ~ x`") ||
        !plot_needs_numbers(plot, cases.x, "a binned plot",
                            "`plot interaction` draws the mean of each level") ||
        !cases_complete(plot, &cases))
        return false;
    Panel *panel = plot_panel(plot, &cases);
    return panel && draw_binned_means(plot, panel, &cases, true) && draw_smooth(plot, panel, &cases);
}
