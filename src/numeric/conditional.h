/* The missing part of a multivariate normal row, given the rest. With K the precision matrix, its covariance
 * is C = inverse(K[m, m]), and its mean is -C (K[m, o] z[o] - (K mean)[m]).
 *
 * A row here has `width` numbers: the scaled values with 0 in the gaps, then a constant, then zeros. The mean
 * is linear in such a row, so any weighted sum of rows may stand for one. */
#pragma once

#include "base/simd.h"
#include "numeric/patterns.h"

typedef struct {
    Variables x;
    const Placing *placings; /* the units are powers of two */
    Patterns patterns;
    size_t width;
    double *pulls; /* for each column, its row of K and then -K mean */
} Conditional;

/* Finds the patterns. It lives in the arena. */
bool conditional_start(Context *ctx, Arena *arena, Variables x, const Placing *placings, Conditional *normal);

/* Both are of the scaled values. */
void conditional_set(const Conditional *normal, const double *mean, const double *precision);

/* C, for the pattern's gaps. */
void conditional_covariance(const Conditional *normal, Pattern pattern, double *covariance);

/* Some rows of a pattern: value j of row i goes to out[i * row_step + j * column_step]. */
void conditional_load(const Conditional *normal, Pattern pattern, Range rows, double *out, size_t row_step,
                      size_t column_step);

/* Puts each missing cell's expected value in `filled`, whose other cells are not touched. */
bool conditional_fill(Context *ctx, const Conditional *normal, double *const *filled);

INLINED double padded_dot(const double *a, const double *b, size_t width) {
    double parts[LANES] = {0};
    for (size_t at = 0; at < width; at += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            parts[lane] += a[at + lane] * b[at + lane];
    return ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]));
}

/* The means of one row's gaps. `means` has room for twice as many. */
INLINED void conditional_means(const Conditional *normal, Pattern pattern, const double *covariance,
                               const double *row, double *means) {
    size_t m = pattern.gap_count;
    double *pulls = means + m;
    for (size_t a = 0; a < m; a++)
        pulls[a] = padded_dot(normal->pulls + pattern.gaps[a] * normal->width, row, normal->width);
    for (size_t a = 0; a < m; a++) {
        double sum = 0;
        for (size_t b = 0; b < m; b++)
            sum -= covariance[a * m + b] * pulls[b];
        means[a] = sum;
    }
}
