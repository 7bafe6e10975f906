/* Tests of a model's terms. */
#pragma once

#include "model/combination.h"

/* 1: each term after those before it. 2: after all that do not contain it. 3: after all the others, with
 * every factor coded to sum to zero. */
typedef enum { ANOVA_SEQUENTIAL = 1, ANOVA_MARGINAL = 2, ANOVA_PARTIAL = 3 } AnovaType;

typedef struct {
    double df;
    double deviance; /* or sum of squares, or Wald statistic (see model_needs_wald); missing with no df */
    bool converged;
} TermTest;

/* Whether `other` is out of the model when `term` is tested. */
bool anova_leaves_out(const Formula *formula, AnovaType type, size_t term, size_t other);

/* "each term after those above it", and so on. */
const char *anova_meaning(AnovaType type);

/* Whether type 3 tests depend on how the factors are coded. */
static inline bool formula_is_crossed(const Formula *formula) {
    for (size_t t = 0; t < formula->term_count; t++)
        if (formula->terms[t].count > 1)
            return true;
    return false;
}

/* For type 3 tests of such a formula, where a coefficient is aliased. */
bool anova_refuse_partial(Context *ctx);

/* One for each term, in the arena. */
TermTest *anova_tests(Context *ctx, Arena *arena, const Model *model, AnovaType type);

/* One term's Wald test, with the df that a pooled or a mixed model gives it. For type 3, the factors must be
 * coded to sum to zero. */
bool anova_wald_test(Context *ctx, const Model *model, AnovaType type, size_t term, JointTest *test);

bool anova_report(Context *ctx, const Model *model, AnovaType type, Result *result);
