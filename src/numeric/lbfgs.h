/* Minimises a function of many variables from its gradient, by limited-memory BFGS (Nocedal 1980). */
#pragma once

#include "base/context.h"

typedef struct {
    size_t size;
    bool (*evaluate)(Context *ctx, void *data, const double *x, double *value, double *gradient);
    void *data;
    double tolerance; /* it stops once a few steps together gain less than this share of the value */
    double floor;     /* or once the value is below this */
    size_t most_steps;
} Descent;

typedef struct {
    double value;
    bool converged;
} Minimum;

/* Moves `x`, which is not all zeros, downhill to a local minimum. */
bool lbfgs_minimise(Context *ctx, Descent descent, double *x, Minimum *minimum);
