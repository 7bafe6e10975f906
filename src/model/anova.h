/* Tests of a model's terms. */
#pragma once

#include "model/model.h"

/* 1: each term after those before it. 2: after all that do not contain it. 3: after all the others, with
 * every factor coded to sum to zero. */
typedef enum { ANOVA_SEQUENTIAL = 1, ANOVA_MARGINAL = 2, ANOVA_PARTIAL = 3 } AnovaType;

typedef struct {
    double df;
    double deviance; /* or sum of squares, or Wald statistic (see model_needs_wald); missing with no df */
    bool converged;
} TermTest;

/* One for each term, in the arena. */
TermTest *anova_tests(Context *ctx, Arena *arena, const Model *model, AnovaType type);

bool anova_report(Context *ctx, const Model *model, AnovaType type, Result *result);
