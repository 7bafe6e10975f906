#include "numeric/em.h"

#include "numeric/conditional.h"
#include "numeric/grouped.h"
#include "numeric/linalg.h"
#include "numeric/tiles.h"

#include <math.h>

enum { MOST_ITERATIONS = 10000, BLOCK_ROWS = 256, LOAD_STRIPES = 32 };
static const double TOLERANCE = 1e-10, SINGULAR_BELOW = 1e-9;

/* A step needs only each pattern's cross-products. So a pattern of many rows is replaced by the few rows of a
 * root of those, and the cost of a step does not grow with them. */
typedef struct {
    Conditional normal;
    const char *const *names;
    size_t size, used, stripes;
    ArraySummary *summaries;
    size_t *starts; /* of each pattern's rows */
    double *rows;
    double *mean, *covariance, *precision;
    double *fixed_products; /* of the rows with 0 in their gaps */
    double *stripe_sums;    /* for each stripe, a matrix that with its transpose is what the gaps add */
} Em;

static bool summarise_column(Context *ctx, void *data, size_t j) {
    const Em *em = data;
    ArraySummary summary = em->summaries[j] = array_summary(em->normal.x.columns[j], em->normal.x.rows);
    return summary.low < summary.high ||
           refuse(ctx, "`%s` does not have two different values, so EM cannot use it; leave it out",
                  em->names[j]);
}

/* EM learns nothing about two columns that are never seen together. */
static bool require_pairs(Context *ctx, const Em *em) {
    Patterns patterns = em->normal.patterns;
    if (patterns_complete_rows(patterns) > 0)
        return true;
    size_t size = em->size;
    mem_auto uint8_t *seen = mem_new0(ctx, uint8_t, size * (size + 1));
    for (size_t k = 0; seen && k < patterns.count; k++) {
        uint8_t *present = memset(seen + size * size, 1, size);
        for (size_t a = 0; a < patterns.each[k].gap_count; a++)
            present[patterns.each[k].gaps[a]] = 0;
        for (size_t j = 0; j < size; j++)
            for (size_t i = 0, end = present[j] ? size : 0; i < end; i++)
                seen[j * size + i] |= present[i];
    }
    for (size_t j = 0; seen && j < size; j++)
        for (size_t i = j + 1; i < size; i++)
            if (!seen[j * size + i])
                return refuse(ctx, "no row has both `%s` and `%s`, so EM cannot relate them; leave one out",
                              em->names[j], em->names[i]);
    return seen;
}

static bool condense_pattern(Context *ctx, const Em *em, Pattern pattern, double *scratch, double *rows) {
    size_t side = em->size + 1, stride = BLOCK_ROWS + LANES;
    double *products = memset(scratch + side * stride, 0, side * side * sizeof *scratch),
           *root = products + side * side;
    for (size_t start = 0; start < pattern.count; start += BLOCK_ROWS) {
        size_t count = MIN(BLOCK_ROWS, pattern.count - start), padded = (count + LANES - 1) / LANES * LANES;
        conditional_load(&em->normal, pattern, (Range){start, start + count}, scratch, 1, stride);
        for (size_t j = 0; j < side; j++)
            memset(scratch + j * stride + count, 0, (padded - count) * sizeof *scratch);
        tiles_add((Packed){scratch, padded, side, stride}, products);
    }
    if (!linalg_semidefinite_root(ctx, products, side, root))
        return false;
    for (size_t i = 0; i < side - pattern.gap_count; i++)
        memcpy(rows + i * em->normal.width, root + i * side, side * sizeof *rows);
    return true;
}

static bool load_stripe(Context *ctx, void *data, size_t stripe) {
    const Em *em = data;
    Range share = patterns_share(em->normal.patterns, stripe, LOAD_STRIPES);
    size_t side = em->size + 1;
    mem_auto double *scratch = NULL;
    for (size_t k = share.start; k < share.end && context_continue(ctx); k++) {
        Pattern pattern = em->normal.patterns.each[k];
        size_t count = em->starts[k + 1] - em->starts[k];
        double *rows = em->rows + em->starts[k] * em->normal.width;
        if (count == pattern.count || count == 0)
            conditional_load(&em->normal, pattern, (Range){0, count}, rows, em->normal.width, 1);
        else if (scratch || (scratch = mem_new(ctx, double, side *(BLOCK_ROWS + LANES + 2 * side))))
            condense_pattern(ctx, em, pattern, scratch, rows);
    }
    return !ctx->error.message;
}

static bool load_rows(Context *ctx, Arena *arena, Em *em) {
    Patterns patterns = em->normal.patterns;
    size_t width = em->normal.width;
    if (!(em->starts = arena_array(ctx, arena, size_t, patterns.count + 1)))
        return false;
    for (size_t k = 0; k < patterns.count; k++) {
        size_t present = em->size - patterns.each[k].gap_count, count = present ? patterns.each[k].count : 0;
        em->used += count;
        em->starts[k + 1] = em->starts[k] + MIN(count, present + 1);
    }
    size_t rows = em->starts[patterns.count];
    if (!(em->rows = arena_array(ctx, arena, double, rows *width)) ||
        !parallel_for(ctx, LOAD_STRIPES, 4.0 * (double)(em->used * width), load_stripe, em))
        return false;
    linalg_multiply(em->rows, PLAIN, em->rows, TRANSPOSED, width, rows, width, em->fixed_products);
    return true;
}

/* Starts each column at its own mean and variance. */
static bool prepare(Context *ctx, Arena *arena, Variables x, Em *em) {
    size_t size = em->size = x.count, cells = size * size;
    em->normal.x = x;
    Placing *placings = arena_make(arena, Placing, size);
    em->summaries = arena_make(arena, ArraySummary, size);
    if (!parallel_for(ctx, size, 2.0 * (double)(x.rows * size), summarise_column, em) ||
        !(em->mean = arena_array(ctx, arena, double, size + 2 * cells)))
        return false;
    em->covariance = em->mean + size;
    em->precision = em->covariance + cells;
    for (size_t j = 0; j < size; j++) {
        double sd = CLAMP(em->summaries[j].sd, 1e-307, 1e307);
        placings[j] = (Placing){em->summaries[j].mean, ldexp(1, ilogb(sd))};
        em->covariance[j * (size + 1)] = pow(sd / placings[j].unit, 2);
    }
    if (!conditional_start(ctx, arena, x, placings, &em->normal) || !require_pairs(ctx, em))
        return false;
    size_t width = em->normal.width;
    em->stripes = CLAMP(em->normal.patterns.count / MAX(64, size), 1, 16);
    return (em->stripe_sums = arena_array(ctx, arena, double, em->stripes *size *width)) &&
           (em->fixed_products = arena_array(ctx, arena, double, width *width)) && load_rows(ctx, arena, em);
}

VECTORISED static void add_pattern(const Em *em, size_t k, double *scratch, double *restrict sums) {
    Pattern pattern = em->normal.patterns.each[k];
    size_t m = pattern.gap_count, width = em->normal.width;
    double *means = scratch, *covariance = means + 2 * m;
    conditional_covariance(&em->normal, pattern, covariance);
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b < m; b++)
            sums[pattern.gaps[a] * width + pattern.gaps[b]] +=
                0.5 * (double)pattern.count * covariance[a * m + b];
    double *restrict among = memset(covariance + m * m, 0, m * m * sizeof *scratch);
    for (size_t i = em->starts[k]; i < em->starts[k + 1]; i++) {
        const double *restrict row = em->rows + i * width;
        conditional_means(&em->normal, pattern, covariance, row, means);
        for (size_t a = 0; a < m; a++) {
            double *to = sums + pattern.gaps[a] * width, mean = means[a];
            for (size_t at = 0; at < width; at += LANES)
                for (size_t lane = 0; lane < LANES; lane++)
                    to[at + lane] += mean * row[at + lane];
            for (size_t b = 0; b <= a; b++)
                among[a * m + b] += mean * means[b];
        }
    }
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b <= a; b++)
            sums[pattern.gaps[a] * width + pattern.gaps[b]] += among[a * m + b] * (a == b ? 0.5 : 1);
}

static bool expect_stripe(Context *ctx, void *data, size_t stripe) {
    const Em *em = data;
    size_t cells = em->size * em->normal.width, most = em->normal.patterns.most_gaps;
    double *sums = memset(em->stripe_sums + stripe * cells, 0, cells * sizeof *sums);
    mem_auto double *scratch = mem_new(ctx, double, 2 * most * (most + 1) + 1);
    Range share = patterns_share(em->normal.patterns, stripe, em->stripes);
    for (size_t k = share.start; scratch && k < share.end && context_continue(ctx); k++)
        if (em->starts[k] < em->starts[k + 1])
            add_pattern(em, k, scratch, sums);
    return !ctx->error.message;
}

/* Names the column that the earlier ones come nearest to explaining. */
static bool refuse_singular(Context *ctx, const Em *em) {
    size_t size = em->size, worst = 0;
    double *factor = memcpy(em->precision, em->covariance, size * size * sizeof *factor), least = INFINITY;
    for (size_t j = 0; j < size; j++)
        factor[j * (size + 1)] *= 1 + SINGULAR_BELOW;
    linalg_cholesky(factor, size);
    for (size_t j = 0; j < size && least > 100 * SINGULAR_BELOW; j++) {
        double left = pow(factor[j * (size + 1)], 2) / em->covariance[j * (size + 1)];
        worst = left < least ? j : worst;
        least = fmin(left, least);
    }
    return refuse(
        ctx,
        "EM has no estimate here, as `%s` follows from the other columns in the rows that have them, "
        "or too few rows do; leave it out",
        em->names[worst]);
}

/* Where the likelihood is unbounded, some column's variance given the others shrinks toward nothing. */
static bool condition(Context *ctx, const Em *em) {
    size_t size = em->size;
    memcpy(em->precision, em->covariance, size * size * sizeof *em->precision);
    bool regular = linalg_invert_positive(em->precision, size, NULL);
    for (size_t at = 0; regular && at < size * size; at += size + 1)
        regular = em->covariance[at] * em->precision[at] < 1 / SINGULAR_BELOW;
    if (regular)
        conditional_set(&em->normal, em->mean, em->precision);
    return regular || refuse_singular(ctx, em);
}

/* Returns the largest move of a mean or a covariance, in standard deviations. */
static double maximise(Em *em) {
    size_t size = em->size, width = em->normal.width, cells = size * width;
    double *sums = em->stripe_sums, *next = em->precision, n = (double)em->used, change = 0;
    for (size_t stripe = 1; stripe < em->stripes; stripe++)
        for (size_t at = 0; at < cells; at++)
            sums[at] += sums[stripe * cells + at];
    for (size_t j = 0; j < size; j++) {
        double mean = (em->fixed_products[j * width + size] + sums[j * width + size]) / n;
        change = fmax(change, fabs(mean - em->mean[j]));
        em->mean[j] = mean;
    }
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i <= j; i++) {
            double total = em->fixed_products[j * width + i] + (sums[j * width + i] + sums[i * width + j]);
            next[j * size + i] = next[i * size + j] = total / n - em->mean[i] * em->mean[j];
            change = fmax(change, fabs(next[j * size + i] - em->covariance[j * size + i]));
        }
    em->precision = em->covariance;
    em->covariance = next;
    return change;
}

/* With no gaps in the rows that it uses, one step is the answer, and the covariance may be singular. */
static bool iterate(Context *ctx, Em *em, NormalFit *fit) {
    Patterns patterns = em->normal.patterns;
    *fit = (NormalFit){.rows = em->used, .converged = patterns_complete_rows(patterns) == em->used};
    if (fit->converged)
        maximise(em);
    double work = 5.0 * (double)(em->starts[patterns.count] * em->normal.width);
    for (; !fit->converged && fit->iterations < MOST_ITERATIONS; fit->iterations++) {
        if (!condition(ctx, em) || !parallel_for(ctx, em->stripes, work, expect_stripe, em))
            return false;
        fit->converged = maximise(em) < TOLERANCE;
    }
    return true;
}

static bool report(Context *ctx, Arena *arena, const Em *em, NormalFit *fit) {
    size_t size = em->size;
    if (!(fit->means = arena_array(ctx, arena, double, (size + 2) * size)))
        return false;
    fit->sds = fit->means + size;
    fit->correlation = fit->sds + size;
    for (size_t j = 0; j < size; j++) {
        double variance = em->covariance[j * size + j];
        Placing placing = em->normal.placings[j];
        fit->means[j] = placing.centre + em->mean[j] * placing.unit;
        fit->sds[j] = sqrt(variance) * placing.unit;
        for (size_t i = 0; i < size; i++) {
            double r = em->covariance[j * size + i] / sqrt(variance * em->covariance[i * size + i]);
            fit->correlation[j * size + i] = CLAMP(r, -1, 1);
        }
    }
    return true;
}

bool em_normal(Context *ctx, Arena *arena, Variables x, const char *const *names, NormalFit *fit,
               double *const *filled) {
    g_autoptr(Arena) scratch = arena_new();
    Em em = {.names = names};
    if (!prepare(ctx, scratch, x, &em) || !iterate(ctx, &em, fit) || !report(ctx, arena, &em, fit))
        return false;
    return !filled || em.normal.patterns.most_gaps == 0 ||
           (condition(ctx, &em) && conditional_fill(ctx, &em.normal, filled));
}

/* The squared distance of a pattern's mean on the columns that it has is that of the same mean with its gaps
 * filled, on all of them. */
static double pattern_distance(const Em *em, size_t k, double *scratch) {
    Pattern pattern = em->normal.patterns.each[k];
    size_t size = em->size, width = em->normal.width;
    double *centre = memset(scratch, 0, width * sizeof *scratch), *means = centre + width;
    double *covariance = means + 2 * pattern.gap_count, distance = 0;
    for (size_t i = em->starts[k]; i < em->starts[k + 1]; i++)
        for (size_t j = 0; j <= size; j++)
            centre[j] += em->rows[i * width + j] * em->rows[i * width + size] / (double)pattern.count;
    conditional_covariance(&em->normal, pattern, covariance);
    conditional_means(&em->normal, pattern, covariance, centre, means);
    for (size_t a = 0; a < pattern.gap_count; a++)
        centre[pattern.gaps[a]] = means[a];
    for (size_t j = 0; j < size; j++)
        distance += (centre[j] - em->mean[j]) * padded_dot(em->normal.pulls + j * width, centre, width);
    return distance;
}

bool em_little(Context *ctx, Variables x, const char *const *names, LittleTest *test) {
    g_autoptr(Arena) arena = arena_new();
    Em em = {.names = names};
    NormalFit fit;
    if (!prepare(ctx, arena, x, &em) || !iterate(ctx, &em, &fit) || !condition(ctx, &em))
        return false;
    Patterns patterns = em.normal.patterns;
    double *scratch =
        arena_array(ctx, arena, double, em.normal.width + patterns.most_gaps * (patterns.most_gaps + 2));
    *test = (LittleTest){0, -(double)x.count, fit.converged};
    for (size_t k = 0; scratch && k < patterns.count && context_continue(ctx); k++) {
        test->statistic += (double)patterns.each[k].count * pattern_distance(&em, k, scratch);
        test->df += (double)(x.count - patterns.each[k].gap_count);
    }
    return !ctx->error.message;
}
