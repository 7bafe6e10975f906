/* The chance of each level of the response at chosen values of one or two predictors, averaged with equal
 * weights over the levels of the other factors, with the other numbers at their means. */
#pragma once

#include "model/margins.h"

/* The model as one of all its parameters, thresholds too: the model of the combinations below. */
const Model *chances_model(Arena *arena, const Model *model);

/* By the delta method. There is one for each value of `inner`, within each level, within each value of
 * `outer`. */
Combination *chances_at(const Margins *margins, Setting outer, Setting inner);

/* The interval is made on the logit scale, as that of `predict` is. */
Estimate chance_estimate(const Model *of_chances, const Combination *chance, double level);

/* For `effects`: the chances along each predictor in turn. */
bool chances_report(Context *ctx, const Model *model, double level, Result *result);
