/* P-values adjusted for the number of tests. */
#pragma once

#include "base/context.h"

typedef enum { ADJUST_HOLM, ADJUST_BONFERRONI } Adjustment;

/* Missing values stay missing, and are not counted as tests. */
bool adjust_p_values(Context *ctx, Adjustment method, const double *p, size_t count, double *adjusted);
