/* Generalized linear models. */
#pragma once

#include "model/model.h"

/* The rest of glm_kind's fit, after linear_model_start. `start` is NULL, or coefficients to start from; with
 * those, no column is looked at for being aliased. */
bool glm_fit_from(Context *ctx, Model *model, const double *start);
