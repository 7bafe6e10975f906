/* The association of rows and columns that is common to all layers. */
#pragma once

#include "stats/counts/counts.h"

typedef struct {
    double statistic, df; /* df is 0 if there is nothing to test */
} ChiSquared;

typedef struct {
    double ratio;
    double se; /* of its logarithm */
    ChiSquared breslow_day;
} CommonOdds;

/* Whether the covariance matrix of the next test is small enough to be made. */
bool mantel_haenszel_feasible(const Layer *layers, size_t count);

/* The Cochran-Mantel-Haenszel test of general association, uncorrected. */
bool mantel_haenszel_test(Context *ctx, const Layer *layers, size_t count, ChiSquared *test);

/* For two rows by two columns: Mantel and Haenszel's ratio, with the variance of Robins, Breslow and
 * Greenland (1986), and the test that all layers share it, without Tarone's correction. */
CommonOdds common_odds(const Layer *layers, size_t count);
