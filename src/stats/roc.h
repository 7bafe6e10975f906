/* How well a score tells successes from failures. */
#pragma once

#include "frame/column.h"

/* The corners of the ROC curve, from (0, 0) to (1, 1) as the threshold falls. Tied scores make one step. */
typedef struct {
    Column *false_positive, *true_positive;
    double area; /* the chance that a success outscores a failure, a tie counting half */
} Roc;

/* Row i has `weights[i]` trials (NULL for one each), of which the share `y[i]` succeeded. Refuses rows that
 * are all successes or all failures. The columns belong to the arena. */
bool roc_curve(Context *ctx, Arena *arena, const Column *scores, const double *y, const double *weights,
               Roc *roc);
