/* Minimises a smooth function of a few variables from its gradient, and measures its curvature at the
 * minimum. The Hessian comes from differences of the gradient, and BFGS keeps it up to date in between. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t size;
    size_t
        outputs; /* of an evaluation: the gradient, and then whatever else the caller wants at the minimum */
    size_t followed; /* the first so many of them are differentiated; at least `size` */
    /* The value is NaN where the function has none. */
    bool (*evaluate)(Context *ctx, void *data, const double *x, double *value, double *outputs);
    /* For each variable, a distance from x over which the function may change its shape. */
    void (*find_units)(const void *data, const double *x, double *units);
    void *data;
    bool costly;     /* settle for one-sided differences, and for a fall of 1e-7 left in place of 1e-11 */
    double rounding; /* the relative error of the outputs, where that is well above DBL_EPSILON */
} Bowl;

typedef struct {
    double value;
    double *x, *outputs;
    double *units;
    double *slopes; /* `followed` by `size`: how the outputs change with one unit of each variable */
    bool converged;
} Bottom;

/* It lives in the arena. Where the function has no value at the start, nor has the bottom. */
Bottom *bowl_descend(Context *ctx, Arena *arena, const Bowl *bowl, const double *start);

/* The Hessian, in the bottom's units. */
void bottom_hessian(const Bowl *bowl, const Bottom *bottom, double *hessian);
