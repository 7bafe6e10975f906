/* Confidence intervals for a model's coefficients. */
#pragma once

#include "model/model.h"

typedef enum { INTERVAL_PROFILE, INTERVAL_WALD, INTERVAL_BOOTSTRAP } IntervalMethod;

typedef struct {
    IntervalMethod method;
    double level;
    size_t replicates;
    uint64_t random_key;
} IntervalRequest;

bool confint_report(Context *ctx, const Model *model, IntervalRequest request, Result *result);
