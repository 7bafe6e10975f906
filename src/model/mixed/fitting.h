/* What the two ways of fitting a mixed model share: each minimises -2 log-likelihood, with exact gradients,
 * over variables that start with θ. */
#pragma once

#include "model/mixed/mixed.h"
#include "model/mixed/system.h"
#include "numeric/quasi_newton.h"

typedef struct {
    Model *model;
    Mixed *mixed;
    Arena *arena; /* lasts for the fit */
    System *system;
    /* The fit without random effects. The fixed part is its coefficients plus `basis` times some more: the
     * design times `basis` is orthonormal, and has no aliased columns. */
    const LeastSquares *plain;
    const double *basis;
    double thresholds[MOST_RANDOM_TERMS]; /* see system_thresholds */
} Fitting;

/* Each sets the model's coefficients, root, likelihood and rows, and the rest of its Mixed. */
bool normal_fit(Context *ctx, Fitting *fitting);
bool laplace_fit(Context *ctx, Fitting *fitting);

/* Regresses the response on the design; then sets the rank, the basis and the system. */
bool fitting_start(Context *ctx, Fitting *fitting, const double *response, const bool *left_out);

/* For W = [design × basis, `last`] and the model's own weights: ZᵀW by columns, and WᵀW unless that is NULL.
 * It sets S, and refuses random effects that the design can match. */
bool fitting_cross(Context *ctx, Fitting *fitting, const double *last, double *with_effects, double *own);

/* The θ that gives all the effects of each term one SD. */
void fitting_uncorrelated(const Fitting *fitting, const double *sds, double *theta);

/* The units of a Bowl, for θ. */
void fitting_units(const Fitting *fitting, const double *theta, double *units);

/* Descends, and then makes zero what in θ is as good as zero. Sets the Mixed's Λ, and says if it converged.
 */
Bottom *fitting_descend(Context *ctx, Fitting *fitting, const Bowl *bowl, const double *start);

/* Independent errors in θ of one standard deviation each, as columns, from the leading block of a Hessian of
 * `size`. Directions in which it is flat have none. */
bool fitting_errors(Context *ctx, Fitting *fitting, const double *hessian, size_t size, double *errors,
                    size_t *count);

/* After system_invert: copies out the covariance of each group's effects. The second gives the Mixed those of
 * the bottom. */
void fitting_copy_covariances(const Fitting *fitting, double *variances);
bool fitting_keep(Context *ctx, const Fitting *fitting, const double *covariances);

/* `start` plus the basis times `more`; and the offset plus the design times those. */
bool fitting_fixed_part(Context *ctx, const Fitting *fitting, const double *start, const double *more,
                        double *coefficients, double *linear);

/* Sets the coefficients so, and the blups to `unit` times Λ u, and the linear predictor to the sum of both
 * parts. */
bool fitting_finish(Context *ctx, const Fitting *fitting, const double *start, const double *more,
                    const double *u, double unit);

/* Sets the model's roots from that of the coefficients on the basis, once it has its scale. */
bool fitting_set_roots(Context *ctx, const Fitting *fitting, const double *root);
