/* Tests of a linear model's terms on several responses at once, and canonical correlations. */
#pragma once

#include "model/anova.h"

bool manova_report(Context *ctx, const ModelFrame *frame, AnovaType type, Result *result);

bool cancor_report(Context *ctx, const ModelFrame *frame, Result *result);
