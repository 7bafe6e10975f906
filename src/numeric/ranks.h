/* Ranks, from 1. Equal values share their mean rank. */
#pragma once

#include "numeric/grouped.h"

/* Ranks within each group; missing where the value or the group is. `ranks` may be `values`. `ties` (may be
 * NULL) receives the sum of t^3 - t over the runs of t equal values, whatever their groups. */
bool ranks_within(Context *ctx, Grouping by, const double *values, double *ranks, double *ties);

/* The values in rising order, for mem_free. */
double *sorted_copy(Context *ctx, const double *values, size_t count);

/* The same sum of t^3 - t, for values in rising order. */
double ties_in_sorted(const double *sorted, size_t count);
