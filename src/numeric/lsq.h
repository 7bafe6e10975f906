/* The one weighted least-squares solver.
 *
 * The fast road takes centred cross-products in plain doubles, Cholesky, and a step of refinement on the true
 * residuals. Where the condition, or a nearly perfect fit, would cost digits, the safe road repeats the same
 * steps in double-double, and finds the aliased columns. The caller never chooses. */
#pragma once

#include "numeric/factorise.h"

typedef struct {
    const TallMatrix *matrix;
    Responses responses;
    const bool *left_out; /* columns to do without, or NULL */
    /* For a step from the coefficients b at `ridge_from`, adds Σ ridge (b + step)² to the squares. It may
     * change between solutions with no new pass. NULL for none; the intercept can have none. */
    const double *ridge, *ridge_from;
    bool rough_residuals; /* a step of an iteration: the residuals' own accuracy does not matter */
    bool safe_road;       /* once taken, it is kept for later solutions */

    /* The solution. An aliased column (the later of a dependent set), or one left out, has zeros. */
    size_t rank;
    bool *aliased;
    double *coefficients;
    double *root;    /* upper triangular T, columns by columns, with T Tᵀ = (XᵀWX)⁻¹ */
    double *effects; /* each one's square is its column's sequential sum of squares; not the intercept's */

    /* From lsq_residuals. */
    double residual_norm;
    bool perfect_fit; /* the residuals are only rounding error */

    CrossProducts products;
    Factors factors;
    Arena *arena;
    double *low_space, *ridged_space;
    double response_squares; /* as they were factorised */
} LeastSquares;

/* Set its responses, then call lsq_solve; or again and again, for an iteration. */
LeastSquares *lsq_new(Context *ctx, Arena *arena, const TallMatrix *matrix);

/* One pass over the rows, and then the solution. */
bool lsq_solve(Context *ctx, LeastSquares *lsq);

/* The same in two parts, for an iteration that may reject a step by `products.objective`. */
bool lsq_accumulate(Context *ctx, LeastSquares *lsq);
bool lsq_factorise(Context *ctx, LeastSquares *lsq);

/* A second pass, for responses in arrays: refines the solution, and fills in unweighted residuals and fitted
 * values. */
bool lsq_residuals(Context *ctx, LeastSquares *lsq, double *fitted, double *residuals);

/* How much the residual sum of squares would rise without these columns too, and the rank that would be left.
 * It makes no pass over the rows. The intercept must stay. */
bool lsq_without(Context *ctx, const LeastSquares *lsq, const bool *dropped, double *rise, size_t *rank);

/* vᵀ Xᵀ W y, once computed responses have been accumulated. */
double lsq_slope(const LeastSquares *lsq, const double *v);

/* The root of the weighted sum of squares of a column, or of the response for index `columns`. */
double lsq_column_norm(const LeastSquares *lsq, size_t column);

/* The weighted sum of the products of two such columns, without any ridge. */
double lsq_product(const LeastSquares *lsq, size_t a, size_t b);

/* Σ ridge b² */
double lsq_ridge_cost(const LeastSquares *lsq);

/* The squares that the solution leaves, with the ridge's. They come by subtraction, so digits may be lost. */
double lsq_least_squares(const LeastSquares *lsq);
