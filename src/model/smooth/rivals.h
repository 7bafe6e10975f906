/* The REML criterion can have more than one dip, as where both a line and a wiggly curve beat a gentle one.
 */
#pragma once

#include "model/smooth/reml.h"

typedef struct {
    size_t smooth;
    double log_penalty;
    double excess; /* of the criterion, over that of the fit; infinite if there is no other dip */
} Rival;

/* For each smooth, the deepest other dip between `low` and `high` as its penalty alone moves; deepest first.
 */
bool rivals_find(Context *ctx, const Reml *reml, const double *low, const double *high, Rival *rivals);
