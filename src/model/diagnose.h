/* What `diagnose` gives: the spread of the residuals, and the rows that matter most. */
#pragma once

#include "model/model.h"

bool diagnose_report(Context *ctx, const Model *model, Result *result);
