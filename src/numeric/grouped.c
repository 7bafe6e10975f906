/* Sums, and the summaries made from them. */
#include "numeric/grouped.h"

#include "base/memory.h"
#include "base/simd.h"
#include "numeric/stretch.h"
#include "numeric/wide.h"

/* What one stripe has seen of one group. The parts of the total lie apart, or the compiler would store them
 * as one, and the group's next row would wait for the slower. */
typedef struct {
    double high;
    size_t count;
    double low;
    double drift; /* the sum of deviations, which corrects for a rounded mean */
} Tally;

static inline void tally_add(Tally *tally, double value) {
    Wide sum = wide_sum(tally->high, value);
    tally->high = sum.high;
    tally->low += sum.low;
}

static double total_of(const Tally *tally) {
    return wide_value((Wide){tally->high, tally->low});
}

typedef struct {
    Grouping by;
    Stripes stripes;
    const double *x;
    const double *centres; /* with these, the tally is of squared deviations */
    double scale;
    Tally *tallies;
} Pass;

/* Dekker's shorter sum needs the larger term first, which is easily found where neither is negative. */
INLINED Wide add_term(double total, double value, bool squared) {
    if (!squared)
        return wide_sum(total, value);
    double square = value * value, sum = total + square;
    return (Wide){sum, (square < total ? square : total) - (sum - (square > total ? square : total))};
}

/* Missing values first become zeros, a block at a time, so that the sums run without a branch. */
INLINED Tally tally_lanes(const double *x, size_t length, bool squared, double centre, double scale) {
    enum { BLOCK = 32 * LANES };
    double high[LANES] = {0}, low[LANES] = {0}, drift[LANES] = {0};
    size_t count = 0;
    for (size_t start = 0; start < length; start += BLOCK) {
        double values[BLOCK];
        size_t size = MIN(length - start, BLOCK);
        for (size_t i = 0; i < size; i++) {
            double value = x[start + i], deviation = value * scale - (squared ? centre * scale : 0);
            values[i] = value == value ? deviation : 0;
            count += value == value;
        }
        for (; size % LANES; size++)
            values[size] = 0;
        for (size_t i = 0; i < size; i += LANES) {
            __builtin_prefetch(x + start + 2 * BLOCK + i);
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++) {
                Wide sum = add_term(high[lane], values[i + lane], squared);
                high[lane] = sum.high;
                low[lane] += sum.low;
                if (squared)
                    drift[lane] += values[i + lane];
            }
        }
    }
    Tally tally = {.count = count};
    for (size_t lane = 0; lane < MIN(length, LANES); lane++) {
        tally_add(&tally, high[lane]);
        tally.low += low[lane];
        tally.drift += drift[lane];
    }
    return tally;
}

VECTORISED static Tally tally_run(const double *x, size_t length, bool squared, double centre, double scale) {
    return squared ? tally_lanes(x, length, true, centre, scale) : tally_lanes(x, length, false, 0, scale);
}

static inline void tally_merge(Tally *tally, Tally part) {
    tally_add(tally, part.high);
    tally->low += part.low;
    tally->count += part.count;
    tally->drift += part.drift;
}

/* Rows with no group or no value are tallied after the last group, which saves a branch that cannot be
 * foreseen. They take turns among a few tallies there, so as not to wait for one another. */
enum { SPARE_TALLIES = 4 };

INLINED void tally_few(Tally *tallies, const Pass *pass, size_t start, size_t count, bool squared,
                       double scale) {
    const int32_t *ids = pass->by.ids + start;
    const double *x = pass->x + start, *centres = pass->centres;
    uint32_t places[FEW_ROWS], groups = (uint32_t)pass->by.count;
    for (uint32_t i = 0; i < count; i++)
        places[i] = ((ids[i] >= 0) & (x[i] == x[i])) ? (uint32_t)ids[i] : groups + i % SPARE_TALLIES;
    for (size_t i = 0; i < count; i++) {
        Tally *tally = &tallies[places[i]];
        double value = squared ? x[i] * scale - centres[MAX(ids[i], 0)] * scale : x[i] * scale;
        tally_add(tally, squared ? value * value : value);
        tally->count++;
        if (squared)
            tally->drift += value;
    }
}

INLINED void tally_rows(Tally *tallies, const Pass *pass, Range range, bool squared, double scale) {
    const int32_t *ids = pass->by.ids;
    for (size_t row = range.start, end; row < range.end; row = end) {
        bool is_run;
        end = stretch_end(ids, pass->x, row, range.end, &is_run);
        if (is_run)
            tally_merge(&tallies[ids[row]], tally_run(pass->x + row, end - row, squared,
                                                      squared ? pass->centres[ids[row]] : 0, scale));
        else
            tally_few(tallies, pass, row, end - row, squared, scale);
    }
}

VECTORISED static bool tally_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Pass *pass = data;
    Range range = stripe_range(pass->stripes, stripe);
    Tally *tallies = pass->tallies + stripe * grouping_stride(pass->by, sizeof(Tally));
    const double *centres = pass->centres;
    if (!pass->by.ids)
        *tallies = tally_run(pass->x + range.start, range.end - range.start, centres, centres ? *centres : 0,
                             pass->scale);
    else if (pass->scale != 1)
        tally_rows(tallies, pass, range, centres, pass->scale);
    else if (centres) /* the usual cases are compiled apart */
        tally_rows(tallies, pass, range, true, 1);
    else
        tally_rows(tallies, pass, range, false, 1);
    return true;
}

/* One tally for each group, for mem_free. */
static Tally *tally_groups(Context *ctx, Grouping by, const double *x, const double *centres, double scale) {
    Pass pass = {by, grouping_stripes(by), x, centres, scale, NULL};
    size_t stride = grouping_stride(by, sizeof(Tally));
    mem_auto Tally *tallies = pass.tallies =
        mem_new0(ctx, Tally, (pass.stripes.count - 1) * stride + by.count + SPARE_TALLIES);
    size_t stripes = by.count ? pass.stripes.count : 0; /* with no group, there is no centre to read */
    if (!tallies || !parallel_for(ctx, stripes, (double)by.rows, tally_stripe, &pass))
        return NULL;
    for (size_t stripe = 1; stripe < stripes; stripe++)
        for (size_t group = 0; group < by.count; group++)
            tally_merge(&tallies[group], tallies[stripe * stride + group]);
    return g_steal_pointer(&tallies);
}

/* A sum that overflowed on the way is taken again at this scale. */
static const double SHRUNK = 0x1p-64;

static double mean_of(const Tally *tally) {
    double plain = tally->high / (double)tally->count;
    if (!(fabs(plain) < 1e290))
        return total_of(tally) / (double)tally->count;
    double rest = fma(-plain, (double)tally->count, tally->high) + tally->low;
    return plain + rest / (double)tally->count;
}

static bool sums_or_means(Context *ctx, Grouping by, const double *x, bool means, double *out,
                          double *counts) {
    mem_auto Tally *plain = tally_groups(ctx, by, x, NULL, 1);
    mem_auto Tally *shrunk = NULL;
    for (size_t group = 0; plain && group < by.count; group++) {
        bool fits = isfinite(plain[group].high);
        if (!fits && !shrunk && !(shrunk = tally_groups(ctx, by, x, NULL, SHRUNK)))
            return false;
        const Tally *tally = fits ? &plain[group] : &shrunk[group];
        out[group] = (means ? mean_of(tally) : total_of(tally)) * (fits ? 1 : 1 / SHRUNK);
        if (counts)
            counts[group] = (double)tally->count;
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
    double squares = total_of(tally);
    if (isfinite(squares))
        squares -= tally->drift * (tally->drift / (double)tally->count);
    return tally->count > 1 ? (squares < 0 ? 0 : squares) / (double)(tally->count - 1) : NAN;
}

static bool grouped_variances(Context *ctx, Grouping by, const double *x, const double *means,
                              double *variances) {
    mem_auto Tally *tallies = tally_groups(ctx, by, x, means, 1);
    for (size_t group = 0; tallies && group < by.count; group++)
        variances[group] = variance_of(&tallies[group]);
    return tallies;
}

/* The factor that brings a group's squares into range, or 1 if they were. */
static double rescue_scale(const Tally *tally, double mean) {
    if (tally->count < 2 || !isfinite(mean))
        return 1;
    if (!isfinite(tally->high))
        return 0x1p-600;
    return tally->high < 1e-280 && fabs(mean) < 1e-120 ? 0x1p600 : 1;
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

/* One pass about the means of the first rows. `done` is set only if each was so near its group's true mean
 * that correcting for the difference costs no digits. */
static bool variances_about_guess(Context *ctx, Grouping by, const double *x, double *variances, bool *done) {
    if (!grouped_means(ctx, (Grouping){by.rows / 8, by.count, by.ids}, x, variances, NULL))
        return false;
    for (size_t group = 0; group < by.count; group++)
        if (!isfinite(variances[group]))
            return true;
    mem_auto Tally *tallies = tally_groups(ctx, by, x, variances, 1);
    *done = true;
    for (size_t group = 0; tallies && group < by.count; group++) {
        const Tally *tally = &tallies[group];
        double correction = tally->drift * (tally->drift / (double)tally->count);
        *done &= correction <= tally->high * MIN(0.5, 16 / sqrt((double)tally->count)) &&
                 rescue_scale(tally, variances[group]) == 1;
        variances[group] = variance_of(tally);
    }
    return tallies;
}

bool grouped_spreads(Context *ctx, Grouping by, const double *x, bool squared, double *spreads) {
    bool done = false;
    if (by.rows >= MAX(256 * by.count, 1 << 16) && !variances_about_guess(ctx, by, x, spreads, &done))
        return false;
    for (size_t group = 0; done && !squared && group < by.count; group++)
        spreads[group] = sqrt(spreads[group]);
    if (done)
        return true;
    mem_auto double *means = mem_new(ctx, double, by.count);
    return means && grouped_means(ctx, by, x, means, NULL) &&
           (squared ? grouped_variances : grouped_sds)(ctx, by, x, means, spreads);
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
        double count = (double)of_a[group].count;
        double drift = total_of(&of_a[group]) * total_of(&of_b[group]) / count;
        double r = (correlations[group] - drift) / (count - 1);
        correlations[group] = count > 1 && of_b[group].count > 1 ? CLAMP(r, -1, 1) : NAN;
    }
    return true;
}

ArraySummary array_summary(const double *x, size_t length) {
    Tally sum = tally_run(x, length, false, 0, 1); /* first, as its arithmetic hides the wait for memory */
    ArrayExtremes extremes = array_extremes(x, length);
    if (extremes.low > extremes.high)
        return (ArraySummary){NAN, NAN, NAN, NAN};
    double size = MAX(-extremes.low, extremes.high);
    double scale = size > 1e140 ? 0x1p-600 : size < 1e-120 ? 0x1p600 : 1;
    if (size > 1e290)
        sum = tally_run(x, length, false, 0, SHRUNK);
    double mean = mean_of(&sum) * (size > 1e290 ? 1 / SHRUNK : 1);
    Tally squares = tally_run(x, length, true, mean, scale);
    return (ArraySummary){mean, sqrt(variance_of(&squares)) / scale, extremes.low, extremes.high};
}
