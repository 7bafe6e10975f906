/* Further responses on a least-squares fit's own design. With the fit's root, each costs a pass or two over
 * the rows, and no new cross-products. */
#pragma once

#include "model/model.h"

/* Tᵀ Xᵀ v for the unscaled root T. For v = W z, these are the coordinates of z's fit on orthonormal axes. */
bool projection_coordinates(Context *ctx, const Model *model, const double *v, double *coordinates);

/* X T c: the vector that has those coordinates. */
bool projection_vector(Context *ctx, const Model *model, const double *coordinates, double *vector);
