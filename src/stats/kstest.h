/* The two-sided Kolmogorov-Smirnov tests. The statistic is the widest gap between two distribution functions.
 */
#pragma once

#include "stats/test.h"

/* `chances` holds the null distribution function at each value. p is exact for under 100 values with no ties.
 */
bool ks_test_one(Context *ctx, Sample sample, const double *chances, TestOutcome *outcome);

/* p is exact, given any ties, where the product of the sizes is under 10,000. */
bool ks_test_two(Context *ctx, Sample first, Sample second, TestOutcome *outcome);
