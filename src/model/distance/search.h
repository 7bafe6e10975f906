/* The highest maximum of a distance model's likelihood, from many starts. The random ones are the same every
 * time, so a fit does not depend on the seed. */
#pragma once

#include "model/distance/climb.h"

/* The fit with no dimensions, and without the design's columns that are `dropped` (which may be NULL). */
DistanceEstimate *search_linear(Context *ctx, Arena *arena, const Likelihood *likelihood, const bool *dropped,
                                double theta);

/* The best fit with these dimensions. `smaller` is the best with fewer, which may be `linear` itself. */
DistanceEstimate *search_best(Context *ctx, Arena *arena, const Likelihood *likelihood,
                              const DistanceEstimate *linear, const DistanceEstimate *smaller,
                              const size_t *dims);

/* Climbs from an estimate to the nearest maximum, in place; with `free_theta`, that of theta too. */
bool search_nearby(Context *ctx, const Likelihood *likelihood, DistanceEstimate *estimate, bool free_theta);
