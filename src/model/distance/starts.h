/* Where a climb starts. */
#pragma once

#include "model/distance/climb.h"

/* Takes the parameters of a smaller estimate, and gives each new dimension the pattern that is strongest in
 * what that left unexplained: `scores` are residuals times their `weights`, for each row. */
bool start_by_growing(Context *ctx, const Likelihood *likelihood, const DistanceEstimate *smaller,
                      const double *weights, const double *scores, DistanceEstimate *start);

/* The same from the responses on the link's scale, all with one weight, less the predictor of a fit with no
 * dimensions. For a full table of counts, this is the SVD of their doubly centred logarithms. */
bool start_from_responses(Context *ctx, const Climber *linear, DistanceEstimate *start);

/* Random coordinates, of about the size of those of `like`, beside the coefficients of `linear`. */
void start_at_random(const Likelihood *likelihood, const DistanceEstimate *linear,
                     const DistanceEstimate *like, size_t number, DistanceEstimate *start);
