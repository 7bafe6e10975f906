/* Which rows of a two-way table differ. */
#pragma once

#include "numeric/adjust.h"
#include "stats/counts/counts.h"

/* Fills `result` with `pairs`: Pearson's uncorrected test of each two rows that have counts. */
bool counts_posthoc(Context *ctx, const Counts *counts, Adjustment adjustment, Result *result);
