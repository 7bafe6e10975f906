/* Making factors, and changing their levels. */
#pragma once

#include "frame/column.h"

/* A factor of any column: numbers and dates become levels in rising order. Never `mixed`. */
Column *factor_of(Context *ctx, const Column *column);

/* The factor with `levels`, where old code c becomes `new_codes[c]` (which may be NO_LEVEL). */
Column *factor_recode(Context *ctx, const Column *factor, const Levels *levels, const int32_t *new_codes);

/* The factor with `levels`, matched by text; a value that is not among them becomes missing. */
Column *factor_relevel(Context *ctx, const Column *factor, const Levels *levels);

Column *factor_sort_levels(Context *ctx, const Column *factor);
/* `merged` is `base` with more cells. If it has gained levels, and those of `base` were simply in their
 * natural order, then so are those of the column returned. Any other column passes through. */
Column *factor_settle_levels(Context *ctx, const Column *merged, const Column *base);
Column *factor_drop_unused(Context *ctx, const Column *factor);
/* Whether it has far more levels than rows, as a few rows of an identifier have. Work for each level should
 * then follow factor_drop_unused, whose own time goes with the rows. */
bool factor_is_sparse(const Column *factor);

/* The rows at each level, for mem_free. */
size_t *factor_counts(Context *ctx, const Column *factor);
