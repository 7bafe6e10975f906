/* Wilcoxon's tests, and that of Kruskal and Wallis. Where all the values tie, p is NaN. */
#pragma once

#include "stats/test.h"

/* The statistic is V, the rank sum of the values above the null value; those equal to it are set aside. */
bool signed_rank_test(Context *ctx, Sample sample, Hypothesis hypothesis, TestOutcome *outcome);

/* The statistic is W, the number of pairs in which the first sample's value is the larger. Each sample's mean
 * rank goes in `mean_ranks`. */
bool rank_sum_test(Context *ctx, const Sample samples[2], Hypothesis hypothesis, double *mean_ranks,
                   TestOutcome *outcome);

bool kruskal_wallis_test(Context *ctx, const Sample *samples, size_t count, double *mean_ranks,
                         TestOutcome *outcome);

/* Adds the estimate of Hodges and Lehmann, and the interval that inverts the test, for one sample or two. An
 * end is infinite where the samples are too small to reach the level. The values must be finite. */
bool rank_estimate(Context *ctx, const Sample *samples, size_t count, Hypothesis hypothesis,
                   TestOutcome *outcome);
