/* Descriptive summaries of columns. Each table has the groups' keys first, if `groups` is not NULL, and its
 * rows go group by group. Each column uses all of its own values. */
#pragma once

#include "frame/groups.h"

/* Of the columns of one type, numbers or dates: column n missing mean sd se min q1 median q3 max. For dates,
 * sd and se are in days and the rest are dates. */
Table *summary_of_values(Context *ctx, const Table *data, ColumnType type, const Groups *groups);

/* Of the factors: column level n percent, for the levels that occur. Percentages are of the values present.
 */
Table *summary_of_levels(Context *ctx, const Table *data, const Groups *groups);
