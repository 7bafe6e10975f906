/* The Shapiro-Wilk test, by Royston's (1992, 1995) approximations. */
#pragma once

#include "stats/test.h"

enum { SHAPIRO_WILK_FEWEST = 3, SHAPIRO_WILK_MOST = 5000 };

typedef struct {
    double statistic, p;
    double skewness, kurtosis; /* from moments with divisor n; both are 0 for a normal distribution */
} Normality;

/* The values must be finite, and as many as the limits above allow. If all are equal, each part is NaN. */
bool shapiro_wilk(Context *ctx, Sample sample, Normality *normality);
