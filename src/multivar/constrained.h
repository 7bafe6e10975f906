/* Ordination by what some terms can fit: redundancy analysis (Rao 1964), and canonical correspondence
 * analysis (ter Braak 1986). */
#pragma once

#include "formula/model_frame.h"
#include "multivar/ordination.h"
#include "numeric/permute.h"

typedef struct {
    const ModelFrame *frame; /* with an intercept */
    const Table *responses;  /* on its rows */
    bool of_counts;          /* in the chi-square metric, as in correspondence analysis */
    Permutations permutations;
} Constraining;

/* Fills in an ordination on the frame's rows, and gives the result its inertias and its table `anova`. */
bool constrain(Context *ctx, Constraining request, Ordination *ordination, Result *result);
