/* How well a score tells successes from failures. */
#pragma once

#include "frame/column.h"

/* Row i has `weights[i]` trials (NULL for one each), of which the share `y[i]` succeeded. */
typedef struct {
    const Column *scores;
    const double *y, *weights;
    const uint32_t *order; /* by rising score */
} ScoredRows;

/* Sets their order, which belongs to the arena. */
bool scored_rank(Context *ctx, Arena *arena, ScoredRows *rows);

/* The rows that share one score. */
typedef struct {
    double score, trials, successes;
} ScoreTie;

/* Reads the tie that starts at a position in the order, and moves past it. */
ScoreTie scored_next_tie(const ScoredRows *rows, size_t *position);

/* The chance that a success outscores a failure, a tie counting half. NaN unless there are both. */
double roc_area(const ScoredRows *rows);

/* The corners of the ROC curve, from (0, 0) to (1, 1) as the threshold falls. Tied scores make one step. */
typedef struct {
    Column *false_positive, *true_positive;
} Roc;

/* Refuses rows that are all successes or all failures. The columns belong to the arena. */
bool roc_curve(Context *ctx, Arena *arena, const ScoredRows *rows, Roc *roc);
