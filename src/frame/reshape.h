/* Changing a table's shape. These take no notice of labels, and each result has rows of its own origin. */
#pragma once

#include "frame/table.h"

/* For each row in turn, a row for each column of `measures`: the columns of `fixed`, then that column's name
 * and its value. Both tables have the same rows. */
Table *table_long(Context *ctx, const Table *fixed, const Table *measures, const char *names,
                  const char *values);

typedef struct {
    const char *title; /* of the column of names, for messages */
    const Column *names, *values;
    Value fill;       /* for a cell that no row gives; of the values' type, or missing */
    const Rows *rows; /* what messages call the rows, if not 1, 2, ... */
} Spread;

/* A row for each distinct row of `fixed`, as first seen, and a new column for each name, in level order. */
Table *table_wide(Context *ctx, const Table *fixed, Spread spread);

/* A row for each column, whose name goes under `column`, and a column for each row, named by `names`. */
Table *table_transpose(Context *ctx, const Table *measures, const char *title, const Column *names);
