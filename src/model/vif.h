/* Variance inflation: Fox and Monette's (1992) generalized VIF for each term. */
#pragma once

#include "model/model.h"

typedef struct {
    double df;
    double vif;
    double widening; /* of a standard error: vif^(1 / (2 df)) */
} Inflation;

/* A VIF of 10, for a term of one df. */
#define SERIOUS_WIDENING 3.1622776601683795

/* One for each term, in the arena. No coefficient may be aliased. */
Inflation *vif_of_terms(Context *ctx, Arena *arena, const Model *model);

bool vif_report(Context *ctx, const Model *model, Result *result);
