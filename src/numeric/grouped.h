/* Summaries of an array within groups. Missing values are skipped; each output has a place for every group.
 * Sums are compensated, and the same for any number of threads. */
#pragma once

#include "numeric/partition.h"

/* `counts` may be NULL in each of these. */
bool grouped_sums(Context *ctx, Grouping by, const double *x, double *sums, double *counts);
bool grouped_means(Context *ctx, Grouping by, const double *x, double *means, double *counts);

/* About the given means, with divisor n - 1; neither overflows nor underflows before the result does. */
bool grouped_sds(Context *ctx, Grouping by, const double *x, const double *means, double *sds);
/* Standard deviations or, if `squared`, variances, for a caller that has no use for the means. */
bool grouped_spreads(Context *ctx, Grouping by, const double *x, bool squared, double *spreads);

bool grouped_extremes(Context *ctx, Grouping by, const double *x, double *lows, double *highs);

/* Pearson's, over the rows where both are present. */
bool grouped_correlations(Context *ctx, Grouping by, const double *x, const double *y, double *correlations);

/* R's type 7, for rising `probabilities`; `quantiles[k]` is the output for the k-th. */
bool grouped_quantiles(Context *ctx, Grouping by, const double *x, const double *probabilities, size_t count,
                       double *const *quantiles);

typedef struct {
    double low, high;
} ArrayExtremes;

/* Infinity and minus infinity if no value is present. */
ArrayExtremes array_extremes(const double *x, size_t length);

typedef struct {
    double mean, sd, low, high;
} ArraySummary;

/* Of one array, on this thread. */
ArraySummary array_summary(const double *x, size_t length);

/* Quantiles of one array with no missing values, which it rearranges. */
void quantiles_in_place(double *values, size_t length, const double *probabilities, size_t count,
                        double *out);
