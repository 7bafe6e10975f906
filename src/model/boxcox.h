/* The power of a positive response under which a linear model is most likely (Box and Cox 1964). */
#pragma once

#include "model/model.h"

bool boxcox_report(Context *ctx, const Model *model, double level, Result *result);
