/* The parametric bootstrap of a test between two distance models. A new dimension is free to turn towards
 * whatever the noise holds, so the statistic has neither of the usual distributions. */
#pragma once

#include "model/distance/likelihood.h"

typedef struct {
    const DistanceEstimate *smaller, *larger;
    const DistanceEstimate *largest; /* which gives the scale, or theta; it may be the larger */
    size_t draws;
    uint64_t random_key;
} SimulatedTest;

/* Draws responses from the smaller, and fits all three to each. `*p` is NaN if there is nothing to test. */
bool simulate_test(Context *ctx, const Likelihood *likelihood, SimulatedTest test, double *p);
