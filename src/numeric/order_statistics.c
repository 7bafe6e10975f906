/* The summaries of grouped.h that depend on order: extremes and quantiles. */
#include "numeric/grouped.h"

#include "base/memory.h"
#include "numeric/sort.h"
#include "numeric/stretch.h"

#include <math.h>

/* A comparison with NaN is false, which passes over the missing values. */
static inline void take_in(double *low, double *high, double least, double most) {
    *low = least < *low ? least : *low;
    *high = most > *high ? most : *high;
}

VECTORISED ArrayExtremes array_extremes(const double *x, size_t length) {
    ArrayExtremes all = {INFINITY, -INFINITY};
    size_t whole = length / LANES * LANES;
    double lows[LANES], highs[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        lows[lane] = all.low;
        highs[lane] = all.high;
    }
    for (size_t i = 0; i < whole; i += LANES)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            take_in(&lows[lane], &highs[lane], x[i + lane], x[i + lane]);
    for (size_t lane = 0; lane < MIN(whole, LANES); lane++)
        take_in(&all.low, &all.high, lows[lane], highs[lane]);
    for (size_t i = whole; i < length; i++)
        take_in(&all.low, &all.high, x[i], x[i]);
    return all;
}

/* How far a group reaches below and above zero. With the low end negated, one instruction widens both. */
typedef struct {
    double ends[2];
} Reach;

static inline void widen(Reach *reach, double below, double above) {
    const double ends[] = {below, above};
#pragma omp simd
    for (int side = 0; side < 2; side++)
        reach->ends[side] = ends[side] > reach->ends[side] ? ends[side] : reach->ends[side];
}

typedef struct {
    Grouping by;
    Stripes stripes;
    const double *x;
    Reach *reaches;
} ExtremesPass;

static bool extremes_of_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const ExtremesPass *pass = data;
    Range range = stripe_range(pass->stripes, stripe);
    Reach *reaches = pass->reaches + stripe * grouping_stride(pass->by, sizeof(Reach));
    for (size_t group = 0; group < pass->by.count; group++)
        reaches[group] = (Reach){{-INFINITY, -INFINITY}};
    const int32_t *ids = pass->by.ids;
    const double *x = pass->x;
    for (size_t row = range.start; row < range.end;) {
        bool is_run = true;
        size_t end = ids ? stretch_end(ids, x, row, range.end, &is_run) : range.end;
        if (is_run) {
            ArrayExtremes run = array_extremes(x + row, end - row);
            widen(&reaches[ids ? ids[row] : 0], -run.low, run.high);
            row = end;
        }
        for (; row < end; row++)
            if (ids[row] >= 0)
                widen(&reaches[ids[row]], -x[row], x[row]);
    }
    return true;
}

bool grouped_extremes(Context *ctx, Grouping by, const double *x, double *lows, double *highs) {
    ExtremesPass pass = {by, grouping_stripes(by), x, NULL};
    size_t stride = grouping_stride(by, sizeof(Reach));
    mem_auto Reach *parts = pass.reaches = mem_new(ctx, Reach, pass.stripes.count * stride);
    if (!parts || !parallel_for(ctx, pass.stripes.count, (double)by.rows, extremes_of_stripe, &pass))
        return false;
    for (size_t group = 0; group < by.count; group++) {
        Reach all = parts[group];
        for (size_t stripe = 1; stripe < pass.stripes.count; stripe++)
            widen(&all, parts[stripe * stride + group].ends[0], parts[stripe * stride + group].ends[1]);
        bool any = -all.ends[0] <= all.ends[1];
        lows[group] = any ? -all.ends[0] : NAN;
        highs[group] = any ? all.ends[1] : NAN;
    }
    return true;
}

/* Selects the middle quantile first, so that the others need look at only their own side of it. */
static void select_quantiles(double *values, size_t length, Range unsorted, const double *probabilities,
                             size_t count, double *out) {
    if (count == 0)
        return;
    size_t middle = count / 2;
    double place = (double)(length - 1) * probabilities[middle];
    size_t below = (size_t)(place * (1 + 0x1p-50));
    double fraction = place - (double)below;
    if (below >= unsorted.start && below < unsorted.end)
        sort_select(values + unsorted.start, unsorted.end - unsorted.start, below - unsorted.start);
    out[middle] = values[below];
    if (fraction > 0x1p-50 * place) {
        size_t end = below < unsorted.end ? MIN(unsorted.end + 1, length) : length;
        ArrayExtremes rest = array_extremes(values + below + 1, end - below - 1);
        if (rest.low != values[below])
            out[middle] = (1 - fraction) * values[below] + fraction * rest.low;
    }
    select_quantiles(values, length, (Range){below + 1, unsorted.end}, probabilities + middle + 1,
                     count - middle - 1, out + middle + 1);
    select_quantiles(values, length, (Range){unsorted.start, below}, probabilities, middle, out);
}

void quantiles_in_place(double *values, size_t length, const double *probabilities, size_t count,
                        double *out) {
    for (size_t k = 0; k < count; k++)
        out[k] = NAN;
    if (length > 0)
        select_quantiles(values, length, (Range){0, length}, probabilities, count, out);
}

typedef struct {
    const double *probabilities;
    size_t count;
    double *const *quantiles;
} QuantilePass;

static void quantiles_of_group(void *data, Portion portion) {
    const QuantilePass *pass = data;
    double *found = g_newa(double, pass->count);
    quantiles_in_place(portion.values, portion.length, pass->probabilities, pass->count, found);
    for (size_t k = 0; k < pass->count; k++)
        pass->quantiles[k][portion.group] = found[k];
}

bool grouped_quantiles(Context *ctx, Grouping by, const double *x, const double *probabilities, size_t count,
                       double *const *quantiles) {
    return partition_visit(ctx, by, &x, 1, quantiles_of_group,
                           &(QuantilePass){probabilities, count, quantiles});
}
