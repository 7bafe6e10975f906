/* Hierarchical log-linear models: Poisson models, coded to sum to zero, on a frame from cell_frame. */
#pragma once

#include "model/loglin/cells.h"
#include "model/model.h"

extern const ModelKind loglin_kind;

ModelSettings loglin_settings(void);

/* The last step of any fit to cells: its `n` becomes the total count. */
void loglin_count_cases(Model *model);

/* For the `describe` of any fit to cells: the table `cells`, and the test against the saturated model, with
 * the values g2, chisq, df, p and aic_g2. */
bool loglin_describe_fit(Context *ctx, const Model *model, Result *result);

/* Names the first few cells of the fitted margins that are 0, but for those within a wider one. The list is
 * empty if there are none. */
const char *loglin_empty_margins(Context *ctx, Arena *arena, const ModelFrame *cells);

/* loglin_kind's own. */
bool loglin_describe(Context *ctx, const Model *model, Result *result);
