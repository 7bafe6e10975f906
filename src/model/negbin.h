/* The negative binomial's theta, by maximum likelihood. */
#pragma once

#include "model/irls.h"

/* Fits the coefficients and theta in turn, from the Poisson fit. Theta stays infinite if the counts vary no
 * more than a Poisson's. */
bool negbin_run(Context *ctx, Irls *irls);
