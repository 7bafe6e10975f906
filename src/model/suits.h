/* What sort of model it is, for the commands that depend on that. */
#pragma once

#include "model/model.h"

/* The mean is the linear predictor itself, and the errors are taken to be normal. */
bool model_is_normal(const Model *model);

/* A binomial model with the logit link. */
bool model_is_logistic(const Model *model);

/* "Logistic mixed model" or "Poisson mixed model, log link", given "mixed model". */
const char *model_title(Arena *arena, const Model *model, const char *noun);

/* Refuses, with the reason, any but such a model made of terms. */
bool model_require_normal(Context *ctx, const Model *model, const char *user, const char *way_out);

/* Refuses a log-linear model that expects no cases in some cells, as some of its coefficients are then
 * infinite. */
bool model_require_filled(Context *ctx, const Model *model, const char *user);

/* "odds ratio", "rate ratio" and so on; NULL unless the exponent of a coefficient is a ratio. */
const char *model_ratio_name(const Model *model);
