/* Marginal means: the linear predictor at chosen values of one or two predictors, averaged with equal weights
 * over the levels of the other factors, with the other numbers at their means. */
#pragma once

#include "model/combination.h"
#include "model/predictors.h"

typedef struct {
    Combiner combiner;
    const Predictors *predictors;
    const double *blind; /* see span_blind_direction; NULL if nothing is aliased */
} Margins;

bool margins_start(Context *ctx, Arena *arena, const Model *model, Margins *margins);

/* A predictor, and the values to set it to. */
typedef struct {
    const Predictor *predictor; /* may be NULL, which counts as one value */
    const Column *values;
} Setting;

static inline size_t setting_size(Setting setting) {
    return setting.predictor ? setting.values->length : 1;
}

/* The means of the design's rows, by rows: one for each value of `inner` within each value of `outer`. */
typedef struct {
    size_t count;
    double *rows, *offsets;
} MarginalRows;

bool margins_rows(const Margins *margins, Setting outer, Setting inner, MarginalRows *out);

/* For a mean of something that is not linear: the design on every combination of the factors' levels. `outer`
 * varies slowest, and then `inner`. */
const Design *margins_whole_grid(const Margins *margins, Arena *arena, Setting outer, Setting inner);

/* How many sets of slopes the model has: one, unless it is multinomial. */
size_t margins_logits(const Model *model);

/* The means themselves. For a response of levels they lack the intercept, so only their differences count. */
Combination *margins_means(const Margins *margins, MarginalRows rows, size_t logit);
