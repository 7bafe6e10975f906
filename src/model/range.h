/* Data in units so extreme that a fit leaves the range of doubles. */
#pragma once

#include "model/model.h"

/* Refuses a response whose working weights would overflow, or be lost beside the starting values. */
bool range_check_response(Context *ctx, const ModelFrame *frame, ModelSettings settings);

/* Refuses a fit whose estimates or error cannot be held, and notes one whose sums of squares cannot. */
bool range_check_fit(Context *ctx, const Model *model, Result *result);
