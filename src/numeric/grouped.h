/* Summaries of an array within groups. Missing values are skipped; each output has a place for every group.
 * Sums are compensated, and the same for any number of threads. */
#pragma once

#include "base/context.h"

typedef struct {
    size_t rows;
    size_t count;
    const int32_t *ids; /* each row's group, or -1 for none; NULL if all rows are one group */
} Grouping;

static inline Grouping one_group(size_t rows) {
    return (Grouping){rows, 1, NULL};
}

/* `counts` may be NULL in each of these. */
bool grouped_sums(Context *ctx, Grouping by, const double *x, double *sums, double *counts);
bool grouped_means(Context *ctx, Grouping by, const double *x, double *means, double *counts);

/* About the given means, with divisor n - 1; neither overflows nor underflows before the result does. */
bool grouped_sds(Context *ctx, Grouping by, const double *x, const double *means, double *sds);
bool grouped_variances(Context *ctx, Grouping by, const double *x, const double *means, double *variances);

bool grouped_extremes(Context *ctx, Grouping by, const double *x, double *lows, double *highs);

/* R's type 7, for rising `probabilities`; `quantiles[k]` is the output for the k-th. */
bool grouped_quantiles(Context *ctx, Grouping by, const double *x, const double *probabilities, size_t count,
                       double *const *quantiles);

/* The same for one array with no missing values, which it rearranges. */
void quantiles_in_place(double *values, size_t length, const double *probabilities, size_t count,
                        double *out);
