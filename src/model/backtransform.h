/* A model's fit in the units of the column behind its response. */
#pragma once

#include "model/model.h"

bool backtransform_report(Context *ctx, const Model *model, Result *result);
