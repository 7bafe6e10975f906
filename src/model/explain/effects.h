/* How a model's response goes with each of its predictors. Every effect is the change between two marginal
 * means, so the sentences do not depend on the coding, the intercept, or how a curve was written. */
#pragma once

#include "model/predictors.h"
#include "result/explanation.h"

/* `predictors` receives those that it found. */
bool explain_effects(Explanation *out, const Model *model, const Predictors **predictors);

/* The model's distance terms, if it has any. */
bool explain_distances(Explanation *out, const Result *subject);
