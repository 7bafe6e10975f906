/* The derivatives of a distance model's linear predictor, as a tall matrix: the design, and then a slot for
 * each set on each dimension. It follows the estimate's coordinates as they change. */
#pragma once

#include "model/distance/likelihood.h"

const TallMatrix *jacobian_new(Arena *arena, const Likelihood *likelihood, const DistanceEstimate *estimate);

/* The coefficients that make the Jacobian give the linear predictor itself. */
void jacobian_coefficients(const Likelihood *likelihood, const DistanceEstimate *estimate,
                           double *coefficients);

/* How many parameters the rows identify in a model of this shape: the Jacobian's rank at arbitrary
 * coordinates. */
bool jacobian_rank(Context *ctx, const Likelihood *likelihood, const DistanceEstimate *shape, size_t *rank);
