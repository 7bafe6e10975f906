/* Effect sizes of a linear model. */
#pragma once

#include "model/model.h"

bool effects_report(Context *ctx, const Model *model, double level, Result *result);
