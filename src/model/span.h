/* Questions about the column space of a model's design. */
#pragma once

#include "model/model.h"

/* Whether every linear predictor that `inner` can give is one that `outer` can give too. Row i of `outer` is
 * row `matching[i]` of `inner` (NULL if they are in one order). */
bool span_contains(Context *ctx, const Model *outer, const Model *inner, const Rows *matching,
                   bool *contains);

/* For a model with aliased coefficients: a combination of its design's columns that the data cannot see. A
 * row of a design with x·v beyond BLIND_BEYOND depends on them, and has no estimate. In the arena. */
#define BLIND_BEYOND 1e-6
double *span_blind_direction(Context *ctx, Arena *arena, const Model *model);
