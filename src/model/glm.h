/* Generalized linear models. */
#pragma once

#include "model/irls.h"
#include "model/model.h"

GlmProblem glm_problem_of(const Model *model);

/* The rest of glm_kind's fit, after linear_model_start. `start` is NULL, or coefficients to start from; with
 * those, no column is looked at for being aliased. */
bool glm_fit_from(Context *ctx, Model *model, const double *start);

/* Sets each row's linear predictor, fitted value and residual, and the Pearson squares and log-likelihood, at
 * these coefficients. The deviance must be set. */
bool glm_finish_rows(Context *ctx, Model *model, const double *coefficients);

/* The end of that, for an iteration that lives in the model's arena. */
bool glm_finish(Context *ctx, Model *model, const Irls *irls, double df_used);

/* Parts of its `describe`. The first sets the deviances, the dispersion and theta, and warns of
 * overdispersion; the second shows them, but for the dispersion. */
bool glm_report_deviances(Context *ctx, const Model *model, Result *result);
void glm_show_deviances(const Model *model, Result *result);
