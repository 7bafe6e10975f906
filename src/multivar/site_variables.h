/* The variables of a formula, placed on the axes of an ordination. */
#pragma once

#include "formula/model_frame.h"
#include "multivar/ordination.h"

/* Fills `z` with x about its weighted mean, scaled so that the weighted squares add up to 1; and returns the
 * divisor, which is 0 for a constant. `weights` sum to 1. */
double weighted_z(const double *x, const double *weights, size_t rows, double *z);

/* The ordination's weights at some of its rows, or equal ones; they sum to 1. */
double *site_weights(Context *ctx, Arena *arena, const Ordination *ordination, const Rows *picked);

/* Gives the ordination its centroids: the weighted mean of `axes` for each level of each factor. */
bool place_levels(Context *ctx, Arena *arena, const ModelFrame *frame, const double *weights,
                  double *const *axes, size_t dims, Ordination *ordination);

/* Gives it its predictors: the weighted correlations of each number with `axes`, which are overwritten. */
bool place_numbers(Context *ctx, Arena *arena, const ModelFrame *frame, const double *weights,
                   double *const *axes, size_t dims, Ordination *ordination);

/* Names a point for each level of the factors, or else for each column of the numbers, with its axes still to
 * be filled in. If there are none, it has no dims. */
bool start_site_points(Context *ctx, Arena *arena, const ModelFrame *frame, bool factors, size_t dims,
                       Coordinates *points);
