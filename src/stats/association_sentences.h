/* What `explain` says of correlations. */
#pragma once

#include "result/result.h"
#include "stats/association.h"

/* Makes a result that has the table `pairs` one that `explain` can take. */
void explainable_correlations(Result *result, CorrelationMethod method, double level);
