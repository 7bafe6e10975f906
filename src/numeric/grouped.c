#include "numeric/grouped.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "numeric/sort.h"
#include "numeric/wide.h"

/* What one stripe has seen of one group. */
typedef struct {
    Wide total;
    double count;
    double drift; /* the sum of deviations, which corrects for a rounded mean */
} Tally;

typedef struct {
    Grouping by;
    Stripes stripes;
    const double *x;
    const double *centres; /* with these, the tally is of squared deviations */
    double scale;
    Tally *tallies;
} Pass;

/* Each stripe has a tally for every group, so many groups mean few stripes. */
static Stripes stripes_for(Grouping by) {
    return stripes_of(by.rows, MIN(by.rows / (16 * by.count + 1), 8));
}

VECTORISED static Tally tally_run(const double *x, size_t length, bool squared, double centre, double scale) {
    double high[LANES] = {0}, low[LANES] = {0}, count[LANES] = {0}, drift[LANES] = {0};
    for (size_t start = 0; start < length; start += LANES) {
        double padded[LANES];
        const double *values = x + start;
        if (length - start < LANES) {
            for (size_t lane = 0; lane < LANES; lane++)
                padded[lane] = start + lane < length ? values[lane] : NAN;
            values = padded;
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            bool present = values[lane] == values[lane];
            double value = present ? (values[lane] - centre) * scale : 0;
            Wide sum = wide_sum(high[lane], squared ? value * value : value);
            high[lane] = sum.high;
            low[lane] += sum.low;
            count[lane] += present ? 1.0 : 0.0;
            drift[lane] += value;
        }
    }
    Tally tally = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        wide_accumulate(&tally.total, high[lane]);
        tally.total.low += low[lane];
        tally.count += count[lane];
        tally.drift += drift[lane];
    }
    return tally;
}

static bool tally_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Pass *pass = data;
    Range range = stripe_range(pass->stripes, stripe);
    Tally *tallies = pass->tallies + stripe * pass->by.count;
    const double *centres = pass->centres;
    double scale = pass->scale;
    if (!pass->by.ids) {
        *tallies =
            tally_run(pass->x + range.start, range.end - range.start, centres, centres ? *centres : 0, scale);
        return true;
    }
    for (size_t row = range.start; row < range.end; row++) {
        int32_t group = pass->by.ids[row];
        double value = pass->x[row];
        if (group < 0 || isnan(value))
            continue;
        Tally *tally = &tallies[group];
        if (centres) {
            value = (value - centres[group]) * scale;
            tally->drift += value;
            value *= value;
        }
        wide_accumulate(&tally->total, value);
        tally->count++;
    }
    return true;
}

/* One tally for each group, for mem_free. */
static Tally *tally_groups(Context *ctx, Grouping by, const double *x, const double *centres, double scale) {
    Pass pass = {by, stripes_for(by), x, centres, scale, NULL};
    mem_auto Tally *tallies = pass.tallies = mem_new0(ctx, Tally, pass.stripes.count * by.count);
    if (!tallies || !parallel_for(ctx, pass.stripes.count, (double)by.rows, tally_stripe, &pass))
        return NULL;
    for (size_t stripe = 1; stripe < pass.stripes.count; stripe++)
        for (size_t group = 0; group < by.count; group++) {
            const Tally *part = &tallies[stripe * by.count + group];
            wide_accumulate(&tallies[group].total, part->total.high);
            tallies[group].total.low += part->total.low;
            tallies[group].count += part->count;
            tallies[group].drift += part->drift;
        }
    return g_steal_pointer(&tallies);
}

static double mean_of(const Tally *tally) {
    double plain = tally->total.high / tally->count;
    if (!(fabs(plain) < 1e290))
        return wide_value(tally->total) / tally->count;
    return wide_divide(wide_sum(tally->total.high, tally->total.low), wide_of(tally->count)).high;
}

static bool sums_or_means(Context *ctx, Grouping by, const double *x, bool means, double *out,
                          double *counts) {
    mem_auto Tally *tallies = tally_groups(ctx, by, x, NULL, 1);
    for (size_t group = 0; tallies && group < by.count; group++) {
        out[group] = means ? mean_of(&tallies[group]) : wide_value(tallies[group].total);
        if (counts)
            counts[group] = tallies[group].count;
    }
    return tallies;
}

bool grouped_sums(Context *ctx, Grouping by, const double *x, double *sums, double *counts) {
    return sums_or_means(ctx, by, x, false, sums, counts);
}

bool grouped_means(Context *ctx, Grouping by, const double *x, double *means, double *counts) {
    return sums_or_means(ctx, by, x, true, means, counts);
}

static double variance_of(const Tally *tally) {
    double squares = wide_value(tally->total) - tally->drift * tally->drift / tally->count;
    return tally->count > 1 ? (squares < 0 ? 0 : squares) / (tally->count - 1) : NAN;
}

bool grouped_variances(Context *ctx, Grouping by, const double *x, const double *means, double *variances) {
    mem_auto Tally *tallies = tally_groups(ctx, by, x, means, 1);
    for (size_t group = 0; tallies && group < by.count; group++)
        variances[group] = variance_of(&tallies[group]);
    return tallies;
}

/* The factor that brings a group's squares into range, or 1 if they were. */
static double rescue_scale(const Tally *tally, double mean) {
    if (tally->count < 2 || !isfinite(mean))
        return 1;
    if (isinf(tally->total.high))
        return 0x1p-600;
    return tally->total.high < 1e-280 && fabs(mean) < 1e-120 ? 0x1p600 : 1;
}

bool grouped_sds(Context *ctx, Grouping by, const double *x, const double *means, double *sds) {
    mem_auto Tally *plain = tally_groups(ctx, by, x, means, 1);
    mem_auto Tally *shrunk = NULL;
    mem_auto Tally *enlarged = NULL;
    for (size_t group = 0; plain && group < by.count; group++) {
        double scale = rescue_scale(&plain[group], means[group]);
        Tally **tallies = scale == 1 ? &plain : scale < 1 ? &shrunk : &enlarged;
        if (!*tallies && !(*tallies = tally_groups(ctx, by, x, means, scale)))
            return false;
        sds[group] = sqrt(variance_of(&(*tallies)[group])) / scale;
    }
    return plain;
}

typedef struct {
    double low, high;
} Extremes;

typedef struct {
    Grouping by;
    Stripes stripes;
    const double *x;
    Extremes *extremes;
} ExtremesPass;

static inline void widen(Extremes *extremes, double low, double high) {
    extremes->low = low < extremes->low ? low : extremes->low;
    extremes->high = high > extremes->high ? high : extremes->high;
}

VECTORISED static void widen_by_run(Extremes *extremes, const double *x, size_t length) {
    double low = extremes->low;
    double high = extremes->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < length; i++) {
        double value = x[i];
        double or_high = value == value ? value : INFINITY;
        double or_low = value == value ? value : -INFINITY;
        low = or_high < low ? or_high : low;
        high = or_low > high ? or_low : high;
    }
    *extremes = (Extremes){low, high};
}

static bool extremes_of_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const ExtremesPass *pass = data;
    Range range = stripe_range(pass->stripes, stripe);
    Extremes *extremes = pass->extremes + stripe * pass->by.count;
    for (size_t group = 0; group < pass->by.count; group++)
        extremes[group] = (Extremes){INFINITY, -INFINITY};
    if (!pass->by.ids)
        widen_by_run(extremes, pass->x + range.start, range.end - range.start);
    else
        for (size_t row = range.start; row < range.end; row++)
            if (pass->by.ids[row] >= 0)
                widen(&extremes[pass->by.ids[row]], pass->x[row], pass->x[row]);
    return true;
}

bool grouped_extremes(Context *ctx, Grouping by, const double *x, double *lows, double *highs) {
    ExtremesPass pass = {by, stripes_for(by), x, NULL};
    mem_auto Extremes *parts = pass.extremes = mem_new(ctx, Extremes, pass.stripes.count * by.count);
    if (!parts || !parallel_for(ctx, pass.stripes.count, (double)by.rows, extremes_of_stripe, &pass))
        return false;
    for (size_t group = 0; group < by.count; group++) {
        Extremes all = parts[group];
        for (size_t stripe = 1; stripe < pass.stripes.count; stripe++)
            widen(&all, parts[stripe * by.count + group].low, parts[stripe * by.count + group].high);
        lows[group] = all.low <= all.high ? all.low : NAN;
        highs[group] = all.low <= all.high ? all.high : NAN;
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
        Extremes rest = {INFINITY, -INFINITY};
        size_t end = below < unsorted.end ? MIN(unsorted.end + 1, length) : length;
        widen_by_run(&rest, values + below + 1, end - below - 1);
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
    double *values; /* group after group */
    const size_t *ends;
    const double *probabilities;
    size_t count;
    double *const *quantiles;
} QuantilePass;

static bool quantiles_of_group(Context *ctx, void *data, size_t group) {
    (void)ctx;
    const QuantilePass *pass = data;
    size_t start = group ? pass->ends[group - 1] : 0;
    double *found = g_newa(double, pass->count);
    quantiles_in_place(pass->values + start, pass->ends[group] - start, pass->probabilities, pass->count,
                       found);
    for (size_t k = 0; k < pass->count; k++)
        pass->quantiles[k][group] = found[k];
    return true;
}

bool grouped_quantiles(Context *ctx, Grouping by, const double *x, const double *probabilities, size_t count,
                       double *const *quantiles) {
    mem_auto double *values = mem_new(ctx, double, by.rows + 1);
    mem_auto size_t *next = mem_new0(ctx, size_t, by.count + 1);
    if (!values || !next)
        return false;
    if (by.ids) {
        for (size_t row = 0; row < by.rows; row++)
            if (by.ids[row] >= 0 && !isnan(x[row]))
                next[by.ids[row] + 1]++;
        for (size_t group = 1; group < by.count; group++)
            next[group] += next[group - 1];
        for (size_t row = 0; row < by.rows; row++)
            if (by.ids[row] >= 0 && !isnan(x[row]))
                values[next[by.ids[row]]++] = x[row];
    } else {
        size_t present = 0;
        for (size_t row = 0; row < by.rows; row++) {
            values[present] = x[row];
            present += !isnan(x[row]);
        }
        next[0] = present;
    }
    QuantilePass pass = {values, next, probabilities, count, quantiles};
    return parallel_for(ctx, by.count, 5.0 * (double)by.rows, quantiles_of_group, &pass);
}
