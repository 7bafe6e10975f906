/* Marginal means of a factor's levels, with their differences or a contrast. */
#pragma once

#include "model/predict.h"

typedef enum { PAIRS_TUKEY, PAIRS_BONFERRONI, PAIRS_HOLM, PAIRS_UNADJUSTED } PairAdjustment;

typedef struct {
    const Node *factor;
    const Node *by;         /* may be NULL */
    const Column *contrast; /* a weight for each level, or NULL */
    PairAdjustment adjustment;
    double level;
    const GridAxis *at; /* values of one covariate, in place of `by`; may be NULL */
} MeansRequest;

bool means_report(Context *ctx, const Model *model, MeansRequest request, Result *result);
