/* The sentences of a fitted model, and of the tests that are made on one. */
#pragma once

#include "model/anova.h"
#include "result/explanation.h"

#define OVERDISPERSED                                                                                        \
    "The data vary more than the model's family allows, so all that follows looks surer than it is."

bool explain_model(Explanation *out, const Result *subject);

/* Each makes a finished result one that `explain` can take. The result does not keep the model. */
void explainable_anova(Result *result, const Model *model, AnovaType type);
void explainable_comparison(Result *result, const char *criterion, const bool *of_dimensions);
void explainable_restrictions(Result *result, double level);
