/* Odds ratios of a table of counts. */
#pragma once

#include "stats/counts/counts.h"

/* Fills `result` with `ratios`, for every two rows and two columns of each layer, with Woolf's intervals; and
 * for three factors with `marginal`. A half is added to a subtable that has a zero, or with `correct` to all.
 */
bool counts_odds(Context *ctx, const Counts *counts, bool correct, double level, Result *result);
