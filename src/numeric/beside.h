/* A tall matrix with more columns. */
#pragma once

#include "numeric/tall.h"

/* `columns` follow those of `matrix`. It borrows both. */
TallMatrix *tall_beside(Arena *arena, const TallMatrix *matrix, const double *const *columns, size_t count);

/* The same for columns that `fill` works out for each block, `block->stride` apart. */
typedef void (*ColumnFiller)(const void *data, const TallBlock *block, double *out);
TallMatrix *tall_beside_computed(Arena *arena, const TallMatrix *matrix, size_t count, ColumnFiller fill,
                                 const void *data);
