/* How well each of some variables, taken alone, goes with the first two axes of an ordination. */
#pragma once

#include "formula/model_frame.h"
#include "multivar/ordination.h"
#include "numeric/permute.h"

/* Each of the frame's terms is one column, and its rows are those `picked` from the ordination's. Gives the
 * result its tables, and a map of the ordination with the variables over it; so that must last as long. */
bool envfit(Context *ctx, const Ordination *ordination, const ModelFrame *frame, const Rows *picked,
            Permutations permutations, Result *result);
