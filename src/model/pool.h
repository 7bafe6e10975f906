/* One model from its fits to several imputations, by Rubin's (1987) rules. It has their mean coefficients and
 * the total covariance, so what needs only those works on it; its residuals and its likelihood mean nothing.
 */
#pragma once

#include "model/model.h"

struct Pool {
    size_t count;       /* of imputations */
    double df_complete; /* of tests, had nothing been missing */
    /* A column for each imputation. For weights w on the coefficients and v = rootᵀ w, the variance that is
     * due to the missing values is the sum of the squares of v times these. */
    const double *between;
    /* Where each estimate has its own complete-data df, they are those of the first fit; this square turns v
     * into that fit's. */
    const Model *first;
    const double *to_first;
    bool moving_terms; /* a term such as scale(x) has other constants in each fit */
};

/* Each fit is a result that has a Model. The pooled model borrows from the first. */
Model *pool_models(Context *ctx, Arena *arena, Result *const *fits, size_t count);

/* The share of a coefficient's variance that is due to the missing values. */
double pool_share_missing(const Model *model, size_t coefficient);

/* Barnard and Rubin's (1999) df for an estimate with that share of its variance due to the missing values. */
double pool_df(const Pool *pool, double share);

/* The df for a combination of any model's coefficients, given v as above. */
double model_df_of(const Model *model, const double *v);
double model_coefficient_df(const Model *model, size_t coefficient);

/* The denominator df, had nothing been missing, of the test that `count` combinations are zero. Their vectors
 * v are orthonormal. */
double model_joint_df(const Model *model, const double *const *vs, size_t count);

/* The F test of Li, Raghunathan and Rubin (1991) that `count` combinations are zero. Their vectors v are
 * orthonormal. */
bool pool_test(Context *ctx, const Model *model, const double *const *vs, const double *values, size_t count,
               double *f, double *df2);

/* Refuses a pooled model whose terms cannot be worked out on new rows. */
bool pool_require_fixed_terms(Context *ctx, const Model *model, const char *user);
