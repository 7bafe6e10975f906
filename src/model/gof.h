/* Goodness of fit, for models of counts and proportions. */
#pragma once

#include "model/model.h"

typedef enum { CUT_QUANTILE, CUT_FIXED } GroupCut;

/* The chance that a success has a higher fitted probability than a failure; a tie counts as a half. */
bool gof_auc(Context *ctx, const Model *model, double *auc);

bool gof_report(Context *ctx, const Model *model, size_t groups, GroupCut cut, Result *result);
