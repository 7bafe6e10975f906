#include "numeric/grouped.h"

#include "base/memory.h"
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
            double value = present ? values[lane] * scale - centre * scale : 0;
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

static inline void tally_rows(Tally *tallies, const Pass *pass, Range range, bool squared) {
    const int32_t *ids = pass->by.ids;
    const double *x = pass->x;
    const double *centres = pass->centres;
    double scale = pass->scale;
    for (size_t row = range.start; row < range.end; row++) {
        int32_t group = ids[row];
        if (group < 0 || isnan(x[row]))
            continue;
        Tally *tally = &tallies[group];
        double value = squared ? x[row] * scale - centres[group] * scale : x[row] * scale;
        wide_accumulate(&tally->total, squared ? value * value : value);
        tally->count++;
        if (squared)
            tally->drift += value;
    }
}

static bool tally_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Pass *pass = data;
    Range range = stripe_range(pass->stripes, stripe);
    Tally *tallies = pass->tallies + stripe * grouping_stride(pass->by, sizeof(Tally));
    const double *centres = pass->centres;
    if (!pass->by.ids)
        *tallies = tally_run(pass->x + range.start, range.end - range.start, centres, centres ? *centres : 0,
                             pass->scale);
    else if (centres)
        tally_rows(tallies, pass, range, true);
    else
        tally_rows(tallies, pass, range, false);
    return true;
}

/* One tally for each group, for mem_free. */
static Tally *tally_groups(Context *ctx, Grouping by, const double *x, const double *centres, double scale) {
    Pass pass = {by, grouping_stripes(by), x, centres, scale, NULL};
    size_t stride = grouping_stride(by, sizeof(Tally));
    mem_auto Tally *tallies = pass.tallies =
        mem_new0(ctx, Tally, (pass.stripes.count - 1) * stride + by.count);
    if (!tallies || !parallel_for(ctx, pass.stripes.count, (double)by.rows, tally_stripe, &pass))
        return NULL;
    for (size_t stripe = 1; stripe < pass.stripes.count; stripe++)
        for (size_t group = 0; group < by.count; group++) {
            const Tally *part = &tallies[stripe * stride + group];
            wide_accumulate(&tallies[group].total, part->total.high);
            tallies[group].total.low += part->total.low;
            tallies[group].count += part->count;
            tallies[group].drift += part->drift;
        }
    return g_steal_pointer(&tallies);
}

/* A sum that overflowed on the way is taken again at this scale. */
static const double SHRUNK = 0x1p-64;

static double mean_of(const Tally *tally) {
    double plain = tally->total.high / tally->count;
    if (!(fabs(plain) < 1e290))
        return wide_value(tally->total) / tally->count;
    double rest = fma(-plain, tally->count, tally->total.high) + tally->total.low;
    return plain + rest / tally->count;
}

static bool sums_or_means(Context *ctx, Grouping by, const double *x, bool means, double *out,
                          double *counts) {
    mem_auto Tally *plain = tally_groups(ctx, by, x, NULL, 1);
    mem_auto Tally *shrunk = NULL;
    for (size_t group = 0; plain && group < by.count; group++) {
        bool fits = isfinite(plain[group].total.high);
        if (!fits && !shrunk && !(shrunk = tally_groups(ctx, by, x, NULL, SHRUNK)))
            return false;
        const Tally *tally = fits ? &plain[group] : &shrunk[group];
        out[group] = (means ? mean_of(tally) : wide_value(tally->total)) * (fits ? 1 : 1 / SHRUNK);
        if (counts)
            counts[group] = tally->count;
    }
    return plain;
}

bool grouped_sums(Context *ctx, Grouping by, const double *x, double *sums, double *counts) {
    return sums_or_means(ctx, by, x, false, sums, counts);
}

bool grouped_means(Context *ctx, Grouping by, const double *x, double *means, double *counts) {
    return sums_or_means(ctx, by, x, true, means, counts);
}

static double variance_of(const Tally *tally) {
    double squares = wide_value(tally->total);
    if (isfinite(squares))
        squares -= tally->drift * (tally->drift / tally->count);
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
    if (!isfinite(tally->total.high))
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

/* Turns the values that have a partner into standard scores within their groups. */
static double *paired_scores(Context *ctx, Grouping by, const double *x, const double *partner) {
    mem_auto double *scores = mem_new(ctx, double, by.rows);
    mem_auto double *means = mem_new(ctx, double, 2 * by.count);
    if (!scores || !means)
        return NULL;
    double *sds = means + by.count;
    for (size_t row = 0; row < by.rows; row++)
        scores[row] = isnan(partner[row]) ? NAN : x[row];
    if (!grouped_means(ctx, by, scores, means, NULL) || !grouped_sds(ctx, by, scores, means, sds))
        return NULL;
    for (size_t row = 0; row < by.rows; row++) {
        int32_t group = by.ids ? by.ids[row] : 0;
        scores[row] = group < 0 ? NAN : (scores[row] - means[group]) / sds[group];
    }
    return g_steal_pointer(&scores);
}

bool grouped_correlations(Context *ctx, Grouping by, const double *x, const double *y, double *correlations) {
    mem_auto double *a = paired_scores(ctx, by, x, y);
    mem_auto double *b = a ? paired_scores(ctx, by, y, x) : NULL;
    mem_auto Tally *of_a = b ? tally_groups(ctx, by, a, NULL, 1) : NULL;
    mem_auto Tally *of_b = of_a ? tally_groups(ctx, by, b, NULL, 1) : NULL;
    for (size_t row = 0; of_b && row < by.rows; row++)
        a[row] *= b[row];
    if (!of_b || !grouped_sums(ctx, by, a, correlations, NULL))
        return false;
    for (size_t group = 0; group < by.count; group++) {
        double count = of_a[group].count;
        double drift = wide_value(of_a[group].total) * wide_value(of_b[group].total) / count;
        double r = (correlations[group] - drift) / (count - 1);
        correlations[group] = count > 1 && of_b[group].count > 1 ? CLAMP(r, -1, 1) : NAN;
    }
    return true;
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
    Extremes *extremes = pass->extremes + stripe * grouping_stride(pass->by, sizeof(Extremes));
    for (size_t group = 0; group < pass->by.count; group++)
        extremes[group] = (Extremes){INFINITY, -INFINITY};
    if (!pass->by.ids)
        widen_by_run(extremes, pass->x + range.start, range.end - range.start);
    const int32_t *ids = pass->by.ids;
    const double *x = pass->x;
    for (size_t row = range.start; ids && row < range.end; row++)
        if (ids[row] >= 0)
            widen(&extremes[ids[row]], x[row], x[row]);
    return true;
}

bool grouped_extremes(Context *ctx, Grouping by, const double *x, double *lows, double *highs) {
    ExtremesPass pass = {by, grouping_stripes(by), x, NULL};
    size_t stride = grouping_stride(by, sizeof(Extremes));
    mem_auto Extremes *parts = pass.extremes = mem_new(ctx, Extremes, pass.stripes.count * stride);
    if (!parts || !parallel_for(ctx, pass.stripes.count, (double)by.rows, extremes_of_stripe, &pass))
        return false;
    for (size_t group = 0; group < by.count; group++) {
        Extremes all = parts[group];
        for (size_t stripe = 1; stripe < pass.stripes.count; stripe++)
            widen(&all, parts[stripe * stride + group].low, parts[stripe * stride + group].high);
        lows[group] = all.low <= all.high ? all.low : NAN;
        highs[group] = all.low <= all.high ? all.high : NAN;
    }
    return true;
}

ArraySummary array_summary(const double *x, size_t length) {
    Extremes extremes = {INFINITY, -INFINITY};
    widen_by_run(&extremes, x, length);
    if (extremes.low > extremes.high)
        return (ArraySummary){NAN, NAN, NAN, NAN};
    double size = MAX(-extremes.low, extremes.high);
    double scale = size > 1e140 ? 0x1p-600 : size < 1e-120 ? 0x1p600 : 1;
    Tally sum = tally_run(x, length, false, 0, size > 1e290 ? SHRUNK : 1);
    double mean = mean_of(&sum) * (size > 1e290 ? 1 / SHRUNK : 1);
    Tally squares = tally_run(x, length, true, mean, scale);
    return (ArraySummary){mean, sqrt(variance_of(&squares)) / scale, extremes.low, extremes.high};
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
