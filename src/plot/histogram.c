/* Histograms, with a panel for each group. A bin holds its upper edge, and the first its lower edge too. */
#include "plot/columns.h"
#include "plot/ticks.h"

enum { MOST_PANELS = 24 };

/* In the units in which the axis is even. */
typedef struct {
    size_t count;
    double *edges;
    bool on_whole_numbers; /* each bin has one in its middle */
} Bins;

static bool all_whole(const Column *column) {
    for (size_t i = 0; i < column->length; i++)
        if (column->numbers[i] != floor(column->numbers[i]))
            return false;
    return true;
}

/* Bins of a round width, between multiples of it less `shift` widths. */
static Bins round_bins(Arena *arena, Extent range, double width, double shift) {
    double first = floor(range.low / width + shift + 1e-7);
    Bins bins = {(size_t)MAX(ceil(range.high / width + shift - 1e-7) - first, 1),
                 .on_whole_numbers = shift > 0};
    bins.edges = arena_make(arena, double, bins.count + 1);
    for (size_t k = 0; k <= bins.count; k++)
        bins.edges[k] = round_multiple(first + (double)k - shift, width);
    return bins;
}

/* Sturges' number of bins, give or take what makes the edges round; a number that was asked for is kept. */
static Bins choose_bins(Plot *plot, Extent range, double cases, bool whole) {
    size_t wanted = plot->bins ? plot->bins : (size_t)ceil(log2(MAX(cases, 1)) + 1);
    Extent spread = extent_spread(range);
    double width = extent_part(spread, (double)wanted);
    whole &= MAX(-range.low, range.high) < 1e11;
    if (whole && (plot->bins ? range.high - range.low + 1 == (double)wanted
                             : range.high - range.low <= MAX(1.4 * (double)wanted, 12)))
        return round_bins(plot->scratch, range, 1, 0.5);
    if (MAX(-range.low, range.high) < 1e306) {
        Bins bins = round_bins(plot->scratch, spread, round_step(plot->bins ? width : width / 1.4), 0);
        if (!plot->bins || bins.count == wanted)
            return bins;
    }
    Bins bins = {wanted, arena_make(plot->scratch, double, wanted + 1)};
    extent_divide(spread, wanted + 1, bins.edges);
    return bins;
}

/* Returns how many are in no bin, being beyond the limits. */
static size_t count_cases(const Cases *cases, Scale scale, Bins bins, double *counts) {
    const double fuzz = 1e-7; /* of a bin: 0.1 + 0.2 belongs with 0.3 */
    Extent range = {bins.edges[0], bins.edges[bins.count]};
    size_t outside = 0;
    double half_width = extent_part(range, 2 * (double)bins.count);
    for (size_t i = 0; i < cases->count; i++) {
        double place = (scale_forward(scale, cases->x.column->numbers[i]) / 2 - range.low / 2) / half_width;
        if (place < -1e-3 || place > (double)bins.count + 1e-3) {
            outside++;
            continue;
        }
        size_t bin = place > fuzz ? MIN((size_t)(place - fuzz), bins.count - 1) : 0;
        size_t group = cases->group.column ? (size_t)cases->group.column->codes[i] : 0;
        counts[group * bins.count + bin] += cases->weights ? cases->weights->numbers[i] : 1;
    }
    return outside;
}

/* The points of a histogram are the middles of the tops of its bars. */
static bool count_tops(Plot *plot, const Cases *cases, Scale scale, Bins bins, Cases *tops) {
    const Column *factor = cases->group.column;
    size_t count = bins.count * (factor ? (size_t)factor->levels->count : 1);
    Column *middles = column_keep(plot->arena, column_new_like(plot->ctx, cases->x.column, count));
    Column *groups = factor ? column_keep(plot->arena, column_new_like(plot->ctx, factor, count)) : NULL;
    *tops = (Cases){count, .x.column = middles, .group.column = groups};
    double *counts = plot_numbers(plot, count, &tops->y);
    if (!middles || !counts || (factor && !groups))
        return false;
    for (size_t i = 0; i < count; i++) {
        const double *edge = &bins.edges[i % bins.count];
        middles->numbers[i] = scale_back(scale, edge[0] / 2 + edge[1] / 2);
        counts[i] = 0;
        if (groups)
            groups->codes[i] = (int32_t)(i / bins.count);
    }
    plot_note_outside(plot, count_cases(cases, scale, bins, counts));
    return true;
}

static void draw_bins(Plot *plot, const Cases *cases, Panel like, Bins bins, const Cases *tops) {
    const Column *groups = tops->group.column;
    size_t count = tops->count / bins.count;
    Panel *panels = figure_set_panels(plot->arena, plot->figure, count, count <= 3 ? 1 : count <= 8 ? 2 : 3);
    double *edges = arena_make(plot->arena, double, bins.count + 1);
    const double *zeros = arena_make(plot->arena, double, bins.count);
    for (size_t k = 0; k <= bins.count; k++)
        edges[k] = scale_back(like.x.scale, bins.edges[k]);
    for (size_t group = 0; group < count; group++) {
        panels[group] = like;
        if (groups)
            panels[group].title = arena_printf(plot->arena, "%s = %s", cases->group.name,
                                               levels_text(groups->levels, (int32_t)group));
        panel_add(plot->arena, &panels[group],
                  (Marks){MARK_RECTANGLES, bins.count, edges, zeros, edges + 1,
                          tops->y.column->numbers + group * bins.count,
                          .groups = groups ? groups->codes + group * bins.count : NULL});
    }
    figure_share_ranges(plot->figure);
    plot->figure->legend = NULL;
}

bool plot_histogram(Plot *plot, Cases cases) {
    cases.y.name = "count";
    if (!plot_needs_numbers(plot, cases.x, "a histogram", "`plot bar` counts its levels") ||
        !cases_complete(plot, &cases))
        return false;
    if (cases.group.column && cases.group.column->levels->count > MOST_PANELS)
        return refuse(plot->ctx,
                      "`%s` has %d groups, and at most %d can have a histogram each; try `plot box`",
                      cases.group.name, cases.group.column->levels->count, MOST_PANELS);
    Panel *like = plot_panel(plot, &cases);
    if (!like)
        return false;
    Scale scale = like->x.scale;
    Extent range = plot->x.limited ? plot->x.limits : extent_of(cases.x.column->numbers, cases.count);
    range = (Extent){scale_forward(scale, range.low), scale_forward(scale, range.high)};
    Bins bins =
        choose_bins(plot, range, (double)cases.count, scale != SCALE_LOG && all_whole(cases.x.column));
    like->x.bins = bins.count;
    like->x.whole = bins.on_whole_numbers;
    like->y.from_zero = true;
    like->y.whole = !cases.weights || all_whole(cases.weights);
    Cases tops;
    if (!count_tops(plot, &cases, scale, bins, &tops))
        return false;
    draw_bins(plot, &cases, *like, bins, &tops);
    return plot_report(plot, &tops);
}
