/* The maximum-likelihood mean and covariance of a multivariate normal sample with missing values, by EM
 * (Dempster, Laird and Rubin 1977). No value may be infinite. */
#pragma once

#include "base/arena.h"
#include "numeric/comoments.h"

/* The covariance of columns i and j is correlation[i, j] × sds[i] × sds[j], which has the divisor n. */
typedef struct {
    double *means, *sds, *correlation;
    size_t rows; /* that have any value */
    int iterations;
    bool converged;
} NormalFit;

/* The fit's arrays are put in `arena`. Refuses data whose likelihood has no maximum, as where a column is
 * constant, by the `names` of the columns. Unless `filled` is NULL, each missing cell of those columns gets
 * its expected value given the rest of its row. */
bool em_normal(Context *ctx, Arena *arena, Variables x, const char *const *names, NormalFit *fit,
               double *const *filled);

/* Little's (1988) test that values are missing completely at random. */
typedef struct {
    double statistic, df;
    bool converged;
} LittleTest;

bool em_little(Context *ctx, Variables x, const char *const *names, LittleTest *test);
