/* Generalized linear models. */
#pragma once

#include "model/model.h"

/* The rest of glm_kind's fit, after linear_model_start. `start` is NULL, or coefficients to start from; with
 * those, no column is looked at for being aliased. */
bool glm_fit_from(Context *ctx, Model *model, const double *start);

/* Sets each row's linear predictor, fitted value and residual, and the Pearson squares and log-likelihood, at
 * these coefficients. The deviance must be set. */
bool glm_finish_rows(Context *ctx, Model *model, const double *coefficients);
