/* Rows grouped by the values of some columns. */
#pragma once

#include "frame/table.h"
#include "numeric/grouped.h"

/* Only the groups that occur, in level order with the first key varying slowest. A row with a missing key is
 * in none. */
typedef struct {
    Grouping by;
    const Table *keys; /* one row for each group */
    const size_t *sizes;
    size_t ungrouped; /* rows */
} Groups;

/* Groups by all the columns of `keys`. It lives as long as the arena. */
Groups *groups_new(Context *ctx, Arena *arena, const Table *keys);

/* Only numbers the rows, so that those with equal keys are in one group; some groups may be empty. With
 * `missing_counts`, missing is a value like any other; with no keys, all rows are one group. */
bool groups_number(Context *ctx, Arena *arena, const Table *keys, bool missing_counts, Grouping *by);

/* The rows of group 0, then of group 1, and so on, each in their own order. */
Rows *groups_order(Context *ctx, Grouping by);
