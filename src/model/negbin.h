/* The negative binomial's theta, by maximum likelihood. */
#pragma once

#include "model/irls.h"

/* Fits the coefficients and theta in turn, from the Poisson fit. Theta stays infinite if the counts vary no
 * more than a Poisson's. */
bool negbin_run(Context *ctx, Irls *irls);

/* The same, where `fit` finds the coefficients of `irls` at each theta. */
bool negbin_alternate(Context *ctx, Irls *irls, bool (*fit)(Context *ctx, void *data), void *data);

/* The log-likelihood at the problem's theta, were each count its own mean. */
bool negbin_saturated(Context *ctx, const GlmProblem *problem, double *loglik);
