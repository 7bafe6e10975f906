#include "model/smooth/smooths.h"

#include "numeric/beside.h"
#include "numeric/sort.h"

enum { MOST_SMOOTH_KNOTS = 2000 };

/* Values that differ by less than this share of their size differ only by rounding. */
static const double ROUNDING = 1e-14;
/* Between knots closer than this share of the range, a slope would be mostly rounding error. */
static const double LEAST_GAP = 1e-10;

static size_t find_distinct(const double *sorted, size_t count, double *distinct) {
    size_t found = 1;
    distinct[0] = sorted[0];
    for (size_t i = 1; i < count; i++) {
        distinct[found] = sorted[i];
        found += sorted[i] - sorted[i - 1] > ROUNDING * fabs(sorted[i]);
    }
    return found;
}

static size_t place_at_quantiles(const double *distinct, size_t count, size_t wanted, double *knots) {
    for (size_t k = 0; k < wanted; k++) {
        double position = (double)(k * (count - 1)) / (double)(wanted - 1), past = position - floor(position);
        const double *below = distinct + (size_t)position;
        knots[k] = past > 0 ? (1 - past) * below[0] + past * below[1] : below[0];
    }
    return wanted;
}

/* Local scoring has a knot at every value. Where there are many, a few dozen give the same curve, if they are
 * spread both over the ranks and over the range. */
static size_t place_at_values(const double *distinct, size_t count, size_t wanted, double *knots) {
    double half_range = distinct[count - 1] / 2 - distinct[0] / 2, reached = -1;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        double share = (double)i / (double)(count - 1) + (distinct[i] / 2 - distinct[0] / 2) / half_range;
        double step = floor(share / 2 * (double)(wanted - 1));
        if (count <= wanted || i + 1 == count || (step > reached && step < (double)(wanted - 1)))
            knots[found++] = distinct[i];
        reached = step;
    }
    return found;
}

static size_t knots_wanted(const SmoothTerm *term) {
    return term->smoother == SMOOTHER_PENALISED  ? term->knots
           : term->smoother == SMOOTHER_FIXED_DF ? 20 + (size_t)(4 * term->df)
                                                 : (size_t)(20 / MIN(term->span, 0.5));
}

static bool check_distinct(Context *ctx, const Smooth *smooth, const Variable *variable, const char *x) {
    const SmoothTerm *term = smooth->term;
    size_t distinct = smooth->distinct;
    if (distinct < 3)
        return refuse_at(ctx, variable->span, "`%s` has only %zu distinct value%s, too few for a curve; %s",
                         x, distinct, text_plural(distinct),
                         distinct == 1 ? "leave it out" : "add it as a plain term");
    if (term->smoother == SMOOTHER_PENALISED && distinct < term->knots)
        return refuse_at(ctx, variable->span,
                         "`%s` has only %zu distinct values, fewer than the %zu knots of its smooth; write "
                         "s(%s, k=%zu), or make it a factor",
                         x, distinct, term->knots, x, distinct);
    return term->smoother != SMOOTHER_FIXED_DF || term->df + 1 < (double)distinct ||
           refuse_at(
               ctx, variable->span,
               "`%s` has only %zu distinct values, too few for df=%s; give a df below %zu, or make it a "
               "factor",
               x, distinct, NUMBER(term->df), distinct - 1);
}

static bool check_gaps(Context *ctx, const double *knots, size_t count, const Variable *variable,
                       const char *x) {
    for (size_t k = 1; k < count; k++)
        if (!(knots[k] / 2 - knots[k - 1] / 2 > LEAST_GAP * (knots[count - 1] / 2 - knots[0] / 2)))
            return refuse_at(ctx, variable->span,
                             "the values of `%s` are spread too unevenly for one curve; smooth a log or a "
                             "rank of it, or leave out its far values with `if`",
                             x);
    return true;
}

static bool place_knots(Context *ctx, Arena *arena, const ModelFrame *frame, Smooth *smooth) {
    const Variable *variable = &frame->variables[smooth->variable];
    const char *x = smooth->term->predictor;
    if (variable_is_factor(variable))
        return refuse_at(ctx, variable->span,
                         "`%s` is a factor, and only numbers can be smoothed; add it as a plain term", x);
    if (variable->labels)
        return refuse_at(
            ctx, variable->span,
            "a smooth is of one column of numbers, and `%s` is not; smooth each column by itself", x);
    size_t rows = frame->count, wanted = knots_wanted(smooth->term);
    const double *values = smooth_values(smooth, frame);
    mem_auto double *sorted = mem_new(ctx, double, 2 * rows + wanted);
    if (!sorted)
        return false;
    double *distinct = sorted + rows, *knots = distinct + rows;
    uint32_t *order = (uint32_t *)distinct;
    if (!sort_order(ctx, values, rows, order))
        return false;
    for (size_t row = 0; row < rows; row++)
        sorted[row] = values[order[row]];
    smooth->distinct = find_distinct(sorted, rows, distinct);
    if (!check_distinct(ctx, smooth, variable, x))
        return false;
    size_t count = (smooth->term->smoother == SMOOTHER_PENALISED ? place_at_quantiles : place_at_values)(
        distinct, smooth->distinct, wanted, knots);
    return check_gaps(ctx, knots, count, variable, x) &&
           (smooth->splines = natural_splines_new(ctx, arena, knots, count, sorted, rows));
}

typedef struct {
    const ModelFrame *frame;
    Smooth *each;
    Arena **arenas;
} Placing;

static bool place_one(Context *ctx, void *data, size_t index) {
    const Placing *placing = data;
    return place_knots(ctx, placing->arenas[index], placing->frame, &placing->each[index]);
}

static bool check_term(Context *ctx, const ModelFrame *frame, const Smooth *first, const Smooth *smooth) {
    Span span = frame->variables[smooth->variable].span;
    bool penalised = smooth->term->smoother == SMOOTHER_PENALISED;
    if (text_equal(smooth->term->predictor, frame->response.name))
        return refuse_at(ctx, span, "`%s` is the response, so it cannot also be a predictor; remove `%s`",
                         frame->response.name, smooth->term->name);
    return penalised == (first->term->smoother == SMOOTHER_PENALISED) ||
           refuse_at(ctx, span,
                     "`%s` is penalised by REML, but `%s` is fitted by local scoring, and the two methods do "
                     "not mix; give every `s` a df=, or use only `s` with no df",
                     (penalised ? smooth : first)->term->name, (penalised ? first : smooth)->term->name);
}

Smooths *smooths_new(Context *ctx, Arena *arena, const ModelFrame *frame) {
    const Formula *formula = &frame->formula;
    size_t first = formula_ordinary_count(formula), count = formula->term_count - first;
    Smooths *smooths = arena_make(arena, Smooths, 1);
    *smooths = (Smooths){arena_make(arena, Smooth, count), count};
    Placing placing = {frame, smooths->each, arena_make(arena, Arena *, count)};
    size_t columns = 0;
    for (size_t s = 0; s < count; s++) {
        Term term = formula->terms[first + s];
        smooths->each[s] = (Smooth){term.smooth, term.variables[0]};
        placing.arenas[s] = arena_own(arena, arena_new(), arena_free);
        if (!check_term(ctx, frame, smooths->each, &smooths->each[s]))
            return NULL;
        if ((columns += knots_wanted(term.smooth)) > MOST_SMOOTH_KNOTS)
            return refuse_null(ctx, "the smooths have more than %d knots in all; use fewer, or simpler ones",
                               MOST_SMOOTH_KNOTS);
    }
    const Design *ordinary = design_new(ctx, arena, frame, false);
    if (!ordinary || !parallel_for(ctx, count, 20.0 * (double)(count * frame->count), place_one, &placing))
        return NULL;
    smooths->columns = arena_make(arena, size_t, columns);
    size_t column = ordinary->matrix.columns;
    for (Smooth *smooth = smooths->each; smooth < smooths->each + count; smooth++) {
        smooth->line = column++;
        smooth->bends = (Range){smooths->bends, smooths->bends + smooth->splines->bends};
        while (smooths->bends < smooth->bends.end)
            smooths->columns[smooths->bends++] = column++;
    }
    return smooths;
}

typedef struct {
    const Smooths *smooths;
    const ModelFrame *frame;
} Source;

static void evaluate_splines(const void *data, const TallBlock *block, double *out) {
    const Source *source = data;
    for (size_t s = 0; s < source->smooths->count; s++) {
        const Smooth *smooth = &source->smooths->each[s];
        natural_splines_evaluate(smooth->splines, smooth_values(smooth, source->frame) + block->start,
                                 block->count, out, block->stride);
        out += (smooth->splines->bends + 1) * block->stride;
    }
}

Design *smooths_design(Context *ctx, Arena *arena, const Smooths *smooths, const ModelFrame *frame,
                       bool sum_to_zero) {
    const Design *ordinary = design_new(ctx, arena, frame, sum_to_zero);
    if (!ordinary)
        return NULL;
    Source *source = arena_make(arena, Source, 1);
    *source = (Source){smooths, frame};
    Design *design = arena_make(arena, Design, 1);
    *design = *ordinary;
    design->matrix = *tall_beside_computed(arena, &ordinary->matrix, smooths->count + smooths->bends,
                                           evaluate_splines, source);
    design->names = arena_make(arena, const char *, design->matrix.columns);
    memcpy(design->names, ordinary->names, ordinary->matrix.columns * sizeof *design->names);
    size_t *starts = design->term_starts + formula_ordinary_count(&frame->formula);
    for (size_t s = 0; s < smooths->count; s++) {
        starts[s + 1] = starts[s] + 1 + smooths->each[s].splines->bends;
        for (size_t j = starts[s]; j < starts[s + 1]; j++)
            design->names[j] = smooths->each[s].term->name;
    }
    return design;
}
