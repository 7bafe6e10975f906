/* What to call the rows of a multivariate result. */
#pragma once

#include "frame/table.h"

/* For each of those rows, its label or else its number in the table. */
Column *row_names(Context *ctx, const Table *source, const Rows *rows);

/* A factor that has each of the levels once, in order. */
Column *level_names(Context *ctx, const Levels *levels);

/* For a message: "row 3" or "row `quarry`". */
const char *row_called(Arena *arena, const Column *names, size_t row);
