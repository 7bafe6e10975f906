/* What Laplace's approximation to REML needs beyond a penalised fit: the observed information, and how its
 * determinant moves with the coefficients. Each is taken where the fit's last pass was made. */
#pragma once

#include "model/irls.h"

/* Upper triangular T, where T Tᵀ is the inverse of the observed information plus the ridge. The expected
 * information stands in if that is not positive definite. */
bool laplace_root(Context *ctx, const Irls *irls, double *root);

/* T Tᵀ times the gradient of the logarithm of that determinant. */
bool laplace_tilts(Context *ctx, const Irls *irls, const double *root, double *tilts);
