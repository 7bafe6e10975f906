/* The best of all a model's hierarchical submodels, by branch and bound. */
#pragma once

#include "model/model.h"

typedef enum { RANK_BY_AIC, RANK_BY_AICC, RANK_BY_BIC, RANK_BY_CP, RANK_BY_ADJ_R2 } Ranking;

typedef struct {
    Ranking ranking;
    size_t best;
    const bool *keep; /* for each term: every submodel has it, and so its margins */
} SubsetsRequest;

bool subsets_report(Context *ctx, const Model *model, SubsetsRequest request, Result *result);
