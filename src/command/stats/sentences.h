/* What `explain` says of the simple tests. */
#pragma once

#include "command/stats/samples.h"

typedef enum { TEST_WELCH, TEST_STUDENT, TEST_RANKS, TEST_KOLMOGOROV, TEST_NORMALITY } SimpleTest;

/* Makes the call's result one that `explain` can take. It keeps none of the data. */
void explainable_test(Call *call, SimpleTest test, const Samples *samples, Hypothesis hypothesis);
