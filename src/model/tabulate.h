/* Models side by side, as a paper sets them out. */
#pragma once

#include "model/compare.h"

typedef struct {
    bool ratios; /* the exponents of the estimates */
    int decimals;
    double level;
} TabulateOptions;

bool tabulate_report(Context *ctx, const NamedModel *models, size_t count, TabulateOptions options,
                     Result *result);
