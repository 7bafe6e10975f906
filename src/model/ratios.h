/* Odds, rate and risk ratios: the exponents of a model's coefficients, with Wald intervals. */
#pragma once

#include "model/model.h"

/* The ratio is for this many units of a variable. */
typedef struct {
    const char *name;
    double units;
    Span span;
} RatioStep;

/* Refuses a model whose link gives no ratios. `name` is what to call it. */
bool require_ratios(Context *ctx, const Model *model, const char *name);

bool ratios_report(Context *ctx, const Model *model, const RatioStep *steps, size_t count, double level,
                   Result *result);
