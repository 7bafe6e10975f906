/* A design with columns for its distance terms: their derivatives at the fitted coordinates, in the
 * directions that keep those identified. At a maximum, the linear model on this design has the distance
 * model's fit, and its coefficients, covariance and leverages are the distance model's by the delta method.
 * So all that is done to a linear fit serves for both. */
#pragma once

#include "formula/design.h"
#include "model/distance/points.h"

typedef struct {
    Points points;      /* identified, in the term's own form */
    size_t width;       /* the term's columns. The first is the term itself, so its coefficient is 1 */
    double *directions; /* for each column, as long as the coordinates */
} Tangent;

/* Finds the directions, given the points. */
bool tangent_find(Context *ctx, Arena *arena, Tangent *tangent);

/* On any frame with the fitted formula and levels. It borrows the tangents, one for each distance term. */
Design *tangent_design(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero,
                       const Tangent *tangents);
