/* Predictions from a model, on any rows. */
#pragma once

#include "model/model.h"

typedef struct {
    bool for_new_row; /* a prediction interval, not a confidence interval for the mean */
    bool on_link_scale;
    double level;
    bool typical_group; /* leave out the random effects of any groups that the rows name */
} PredictOptions;

/* A value for each of the scope's rows, or `per_row` of them for a response of levels; missing where a
 * predictor is. They belong to the scope's arena. */
typedef struct {
    Column *fit, *se, *lower, *upper;
    size_t unestimable;     /* rows that depend on an aliased coefficient, which are missing too */
    size_t in_known_groups; /* rows that have blups added */
    size_t per_row;
    const char *const *levels; /* what each of those is for; NULL for other responses */
} Predictions;

bool model_predict(const Scope *scope, const Model *model, PredictOptions options, Predictions *out);

/* Every combination of the values of the columns in `at`, which are lists of any length, the first varying
 * slowest; they may name groups. The model's other inputs follow, held at their means or reference levels. If
 * `remarks` is not NULL it gets a note on those, and a warning for a value outside the fitted range. */
typedef struct {
    const char *name;
    const Column *values;
    Span span;
} GridAxis;

Table *model_grid(Context *ctx, const Model *model, const GridAxis *at, size_t count, Result *remarks);
