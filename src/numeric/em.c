#include "numeric/em.h"

#include "base/parallel.h"
#include "numeric/crossprod.h"
#include "numeric/linalg.h"
#include "numeric/sort.h"

#include <math.h>

enum { MOST_ITERATIONS = 10000, BLOCK_ROWS = 256 };
static const double TOLERANCE = 1e-10;

/* A run of rows that lack the same columns. */
typedef struct {
    Range rows;
    size_t count;
    const uint32_t *missing;
} Pattern;

/* The work is on a scaled copy, with rows sorted by pattern: first the complete ones, and last the empty. */
typedef struct {
    Variables x;
    uint32_t *order;
    size_t complete, used;
    double *z;
    Placing *placings;
    Pattern *patterns;
    size_t pattern_count, stripes;
    double *mean, *covariance, *precision;
    double *observed_sums, *fixed_products; /* the parts of the sums that never change */
    double *stripe_sums; /* for each stripe, the filled values' sums and then their covariances */
} Em;

/* Patterns are sorted by a hash. Two that share one only make more, shorter runs. */
static bool sort_by_pattern(Context *ctx, Em *em, double *keys) {
    Variables x = em->x;
    mem_auto uint32_t *gaps = mem_new0(ctx, uint32_t, x.rows);
    for (size_t j = 0; gaps && j < x.count; j++) {
        double salt = (double)((j + 1) * (j + 1) * 0x9e3779b97f4a7c15U >> 28) + 1;
        for (size_t row = 0; row < x.rows; row++) {
            keys[row] += isnan(x.columns[j][row]) ? salt : 0;
            gaps[row] += isnan(x.columns[j][row]);
        }
    }
    for (size_t row = 0; gaps && row < x.rows; row++) {
        em->complete += gaps[row] == 0;
        em->used += gaps[row] < x.count;
        keys[row] = gaps[row] < x.count ? keys[row] : NAN;
    }
    return gaps && sort_order(ctx, keys, x.rows, em->order);
}

/* Starts the column at its own mean and variance. */
static bool copy_column(Context *ctx, void *data, size_t j) {
    const Em *em = data;
    double *z = em->z + j * em->used, squares = 0, count = 0;
    for (size_t i = 0; i < em->used; i++)
        z[i] = em->x.columns[j][em->order[i]];
    if (!centre_and_scale(ctx, z, em->used, z, &em->placings[j]))
        return false;
    for (size_t i = 0; i < em->used; i++)
        if (!isnan(z[i])) {
            em->observed_sums[j] += z[i];
            squares += z[i] * z[i];
            count++;
        }
    em->covariance[j * em->x.count + j] = squares / count;
    return true;
}

static bool find_patterns(Context *ctx, Arena *arena, Em *em) {
    uint32_t *missing = arena_array(ctx, arena, uint32_t, em->x.count);
    if (!missing || !(em->patterns = arena_array(ctx, arena, Pattern, em->used - em->complete)))
        return false;
    Pattern *last = NULL;
    for (size_t i = em->complete; i < em->used; i++) {
        size_t count = 0;
        for (size_t j = 0; j < em->x.count; j++)
            if (isnan(em->z[j * em->used + i]))
                missing[count++] = (uint32_t)j;
        if (!last || last->count != count || i - last->rows.start == BLOCK_ROWS ||
            memcmp(last->missing, missing, count * sizeof *missing) != 0) {
            uint32_t *kept = arena_array(ctx, arena, uint32_t, count);
            if (!kept)
                return false;
            last = &em->patterns[em->pattern_count++];
            *last = (Pattern){{i, i}, count, memcpy(kept, missing, count * sizeof *missing)};
        }
        last->rows.end++;
    }
    return true;
}

static bool refuse_singular(Context *ctx) {
    return refuse(ctx, "EM has no estimate here, as some column is constant, follows from the others, or has "
                       "too few values; use fewer columns");
}

static void add_multiple(double *restrict to, const double *restrict from, double shift, double times,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] += times * (from[i] - shift);
}

/* With K the precision matrix, the missing part of a row has covariance C = inverse(K[m, m]), and its mean
 * lies -C K[m, o] (z[o] - mean[o]) from the overall one. */
static bool fill_pattern(const Em *em, Pattern pattern, double *scratch, double *sums) {
    size_t size = em->x.count, m = pattern.count, rows = pattern.rows.end - pattern.rows.start;
    double *conditional = scratch, *pulls = memset(scratch + m * m, 0, m * rows * sizeof *scratch);
    double *z = em->z + pattern.rows.start;
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b < m; b++)
            conditional[a * m + b] = em->precision[pattern.missing[a] * size + pattern.missing[b]];
    if (!linalg_invert_positive(conditional, m, NULL))
        return false;
    for (size_t j = 0, next = 0; j < size; j++) {
        if (next < m && pattern.missing[next] == j)
            next++;
        else
            for (size_t a = 0; a < m; a++)
                add_multiple(pulls + a * rows, z + j * em->used, em->mean[j],
                             em->precision[pattern.missing[a] * size + j], rows);
    }
    for (size_t a = 0; a < m; a++) {
        size_t j = pattern.missing[a];
        double *cells = z + j * em->used, total = 0;
        for (size_t i = 0; i < rows; i++)
            cells[i] = em->mean[j];
        for (size_t b = 0; b < m; b++) {
            add_multiple(cells, pulls + b * rows, 0, -conditional[a * m + b], rows);
            sums[(j + 1) * size + pattern.missing[b]] += (double)rows * conditional[a * m + b];
        }
        for (size_t i = 0; i < rows; i++)
            total += cells[i];
        sums[j] += total;
    }
    return true;
}

static bool fill_stripe(Context *ctx, void *data, size_t stripe) {
    const Em *em = data;
    size_t size = em->x.count;
    double *sums = memset(em->stripe_sums + stripe * size * (size + 1), 0, size * (size + 1) * sizeof *sums);
    mem_auto double *scratch = mem_new(ctx, double, (size + BLOCK_ROWS) * size);
    for (size_t k = em->pattern_count * stripe / em->stripes;
         scratch && k < em->pattern_count * (stripe + 1) / em->stripes; k++) {
        if (!fill_pattern(em, em->patterns[k], scratch, sums))
            return refuse_singular(ctx);
        if (!context_continue(ctx))
            return false;
    }
    return scratch;
}

/* Where the likelihood is unbounded, some column's variance given the others shrinks toward nothing. */
static bool expect(Context *ctx, Em *em) {
    size_t size = em->x.count;
    memcpy(em->precision, em->covariance, size * size * sizeof *em->precision);
    if (em->pattern_count > 0 && !linalg_invert_positive(em->precision, size, NULL))
        return refuse_singular(ctx);
    for (size_t at = 0; at < size * size; at += size + 1)
        if (!(em->covariance[at] > 0) ||
            (em->pattern_count > 0 && !(em->covariance[at] * em->precision[at] < 1e9)))
            return refuse_singular(ctx);
    double work = (double)((em->used - em->complete) * size) + 500.0 * (double)em->pattern_count;
    return parallel_for(ctx, em->stripes, work, fill_stripe, em);
}

static bool products_of(Context *ctx, const Em *em, Range rows, double *out) {
    size_t size = em->x.count;
    mem_auto const double **columns = mem_new(ctx, const double *, size);
    mem_auto double *zeros = columns ? mem_new0(ctx, double, size) : NULL;
    for (size_t j = 0; zeros && j < size; j++)
        columns[j] = em->z + j * em->used + rows.start;
    return zeros && crossprod_of_columns(ctx, columns, size, rows.end - rows.start, zeros, out);
}

/* `change` receives the largest move of a mean or a covariance, in standard deviations. */
static bool maximise(Context *ctx, Em *em, double *change) {
    size_t size = em->x.count, cells = size * (size + 1);
    double *sums = em->stripe_sums, *next = em->precision, n = (double)em->used;
    if (!products_of(ctx, em, (Range){em->complete, em->used}, next))
        return false;
    for (size_t stripe = 1; stripe < em->stripes; stripe++)
        add_multiple(sums, sums + stripe * cells, 0, 1, cells);
    *change = 0;
    for (size_t j = 0; j < size; j++) {
        double mean = (em->observed_sums[j] + sums[j]) / n;
        *change = fmax(*change, fabs(mean - em->mean[j]) / sqrt(em->covariance[j * size + j]));
        em->mean[j] = mean;
    }
    for (size_t j = 0, at = 0; j < size; j++)
        for (size_t i = 0; i < size; i++, at++) {
            next[at] = (next[at] + em->fixed_products[at] + sums[size + at]) / n - em->mean[i] * em->mean[j];
            *change = fmax(*change, fabs(next[at] - em->covariance[at]) /
                                        sqrt(em->covariance[i * size + i] * em->covariance[j * size + j]));
        }
    em->precision = em->covariance;
    em->covariance = next;
    return true;
}

static bool prepare(Context *ctx, Arena *arena, Em *em) {
    size_t size = em->x.count, cells = size * size;
    mem_auto double *keys = mem_new0(ctx, double, em->x.rows);
    if (!keys || !(em->order = arena_array(ctx, arena, uint32_t, em->x.rows)) ||
        !sort_by_pattern(ctx, em, keys) || !(em->z = arena_array(ctx, arena, double, em->used *size)) ||
        !(em->placings = arena_array(ctx, arena, Placing, size)) ||
        !(em->mean = arena_array(ctx, arena, double, 2 * size + 3 * cells)))
        return false;
    em->observed_sums = em->mean + size;
    em->covariance = em->observed_sums + size;
    em->precision = em->covariance + cells;
    em->fixed_products = em->precision + cells;
    if (!parallel_for(ctx, size, 10.0 * (double)(em->used * size), copy_column, em) ||
        !find_patterns(ctx, arena, em))
        return false;
    em->stripes = CLAMP(em->pattern_count / 64, 1, 16);
    em->stripe_sums = arena_array(ctx, arena, double, em->stripes *(size + cells));
    return em->stripe_sums && products_of(ctx, em, (Range){0, em->complete}, em->fixed_products);
}

static bool report(Context *ctx, Arena *arena, const Em *em, NormalFit *fit) {
    size_t size = em->x.count;
    if (!(fit->means = arena_array(ctx, arena, double, (size + 2) * size)))
        return false;
    fit->sds = fit->means + size;
    fit->correlation = fit->sds + size;
    fit->rows = em->used;
    for (size_t j = 0; j < size; j++) {
        double variance = em->covariance[j * size + j];
        fit->means[j] = em->placings[j].centre + em->mean[j] * em->placings[j].unit;
        fit->sds[j] = sqrt(variance) * em->placings[j].unit;
        for (size_t i = 0; i < size; i++) {
            double r = em->covariance[j * size + i] / sqrt(variance * em->covariance[i * size + i]);
            fit->correlation[j * size + i] = CLAMP(r, -1, 1);
        }
    }
    return true;
}

static void fill_in(const Em *em, const NormalFit *fit, double *const *filled) {
    for (size_t j = 0; j < em->x.count; j++)
        for (size_t i = em->complete; i < em->x.rows; i++)
            if (isnan(em->x.columns[j][em->order[i]]))
                filled[j][em->order[i]] =
                    i < em->used ? em->placings[j].centre + em->z[j * em->used + i] * em->placings[j].unit
                                 : fit->means[j];
}

bool em_normal(Context *ctx, Arena *arena, Variables x, NormalFit *fit, double *const *filled) {
    g_autoptr(Arena) scratch = arena_new();
    Em em = {x};
    if (!prepare(ctx, scratch, &em))
        return false;
    for (*fit = (NormalFit){0}; !fit->converged && fit->iterations < MOST_ITERATIONS; fit->iterations++) {
        double change;
        if (!expect(ctx, &em) || !maximise(ctx, &em, &change))
            return false;
        fit->converged = change < TOLERANCE;
    }
    if (!report(ctx, arena, &em, fit))
        return false;
    if (filled)
        fill_in(&em, fit, filled);
    return true;
}
