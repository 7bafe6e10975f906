/* Sums of products about the means, and the covariances and correlations that come of them. Each output is a
 * whole `count` by `count` matrix, with NaN where it is undefined. No value may be infinite. */
#pragma once

#include "base/context.h"

typedef struct {
    const double *const *columns;
    size_t count, rows;
} Variables;

typedef enum { COMOMENT_CORRELATION, COMOMENT_COVARIANCE, COMOMENT_SUM } Comoment;

/* Whether none is missing or infinite. */
bool all_finite(const double *x, size_t rows);

/* There must be a row, and no value may be missing. */
bool comoments_complete(Context *ctx, Variables x, Comoment kind, double *out);

/* Each pair on the rows where both are present; `counts` receives how many those are. */
bool comoments_pairwise(Context *ctx, Variables x, Comoment kind, double *out, double *counts);

typedef struct {
    double centre, unit;
} Placing;

/* Fills `z` with (x - centre) / unit, whose mean is 0 and whose squares are safely in range. The unit is a
 * power of two. Missing values stay so, and a constant column becomes exactly 0. */
bool centre_and_scale(Context *ctx, const double *x, size_t rows, double *z, Placing *placing);
