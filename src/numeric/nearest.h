/* The nearest of some rows, over the columns that a query has: a k-d tree (Bentley 1975), searched four
 * levels at a time. */
#pragma once

#include "numeric/patterns.h"

/* For each row of `x`, the nearest of the complete rows (there must be one), and the first of them on a tie.
 * Distance is Euclidean, with each difference multiplied by its column's scale. */
bool nearest_complete(Context *ctx, Variables x, const double *scales, Pattern complete, uint32_t *nearest);
