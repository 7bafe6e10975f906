/* A basis for the natural cubic splines on some knots, less the constant. The first function is the straight
 * line. The others, the bends, are orthogonal in roughness (the integral of the squared second derivative),
 * so a penalty on that is a ridge. Beyond the knots, each goes on straight. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t knot_count, bends; /* there are two bends fewer than knots */
    double half_low, half_range;
    double *knots;     /* from 0 to 1 */
    double *roughness; /* of each bend */
    double *values;    /* of the bends at the inner knots, before they were centred: an orthogonal matrix */
    double line_mean;
    size_t padded;  /* the bends, in whole vectors */
    double *pieces; /* for each stretch, power and bend, the coefficient of the distance from its start */
} NaturalSplines;

/* The knots rise, and are three or more. Each function sums to zero over `x`, which is sorted. */
NaturalSplines *natural_splines_new(Context *ctx, Arena *arena, const double *knots, size_t knot_count,
                                    const double *x, size_t count);

/* On the scale of `knots`. Halves keep any difference finite. */
static inline double natural_splines_place(const NaturalSplines *splines, double x) {
    return (x / 2 - splines->half_low) / splines->half_range;
}

/* The line and then the bends at up to TALL_BLOCK values, in columns `stride` apart. */
void natural_splines_evaluate(const NaturalSplines *splines, const double *x, size_t count, double *out,
                              size_t stride);

/* The weights on a spline's values at all the knots that give the coefficient of one bend. */
void natural_splines_reader(const NaturalSplines *splines, size_t bend, double *weights);
