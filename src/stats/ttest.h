/* Student's and Welch's t tests. */
#pragma once

#include "stats/test.h"

typedef struct {
    double n, mean, sd;
} Moments;

bool moments_of(Context *ctx, Sample sample, Moments *moments);

/* Each is false where the standard error is lost in the rounding of the means. */
bool t_test_one(Moments sample, Hypothesis hypothesis, TestOutcome *outcome);
/* Of the first mean minus the second; Welch's test unless the variances are taken to be `equal`. */
bool t_test_two(Moments first, Moments second, bool equal, Hypothesis hypothesis, TestOutcome *outcome);

double pooled_sd(Moments first, Moments second);
