/* Models side by side: information criteria, and tests where one is nested in the next. */
#pragma once

#include "model/model.h"

typedef enum { CRITERION_AIC, CRITERION_AICC, CRITERION_BIC, CRITERION_QAIC } Criterion;

typedef struct {
    const char *name;
    const Model *model;
} NamedModel;

/* Refuses models on different rows or responses. */
bool compare_report(Context *ctx, const NamedModel *models, size_t count, Criterion criterion,
                    Result *result);
