/* Stepwise selection of a model's terms. */
#pragma once

#include "model/model.h"

typedef enum { STEP_BACKWARD, STEP_FORWARD, STEP_BOTH } StepDirection;
typedef enum { STEP_BY_AIC, STEP_BY_AICC, STEP_BY_BIC, STEP_BY_P } StepCriterion;

typedef struct {
    StepDirection direction;
    StepCriterion criterion;
    double enter, remove; /* the limits of p */
} StepRequest;

/* Makes the chosen model the result's own. It borrows from `model`, which the caller keeps alive. */
bool step_report(Context *ctx, const Model *model, StepRequest request, Result *result);
