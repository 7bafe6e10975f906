/* The estimating equations at some coefficients. They are summed on X T, where T is the root of the
 * independence fit's covariance, so that the design's condition costs no digits. */
#pragma once

#include "model/gee/working.h"
#include "model/irls.h"

typedef struct {
    GlmProblem problem; /* on the rows in the clusters' order */
    Working *working;
    const double *basis; /* T */

    /* From equations_residuals. */
    double *slopes,
        *pearson;     /* of each row: its mean's slope and its residual, over its standard deviation */
    double *weighted; /* as working_estimate takes them */
    double deviance;  /* not finite if a mean is impossible */
    double pearson_squares;

    /* From equations_sum; they lie one after another. */
    double *score, *information, *score_products;
    WorkingHealth health;
} Equations;

/* For a model that holds the independence fit. */
Equations *equations_new(Context *ctx, Arena *arena, const Model *model, Working *working);

/* Also sets the working correlation's scale. */
bool equations_residuals(Context *ctx, Equations *equations, const double *coefficients);

bool equations_sum(Context *ctx, Equations *equations);

/* Sets the score alone, for a few operations a row. It is summed on X, and so may keep fewer digits. */
bool equations_rough_score(Context *ctx, Equations *equations);
