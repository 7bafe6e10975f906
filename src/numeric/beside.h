/* A tall matrix with more columns. */
#pragma once

#include "numeric/tall.h"

/* `columns` follow those of `matrix`. It borrows both. */
TallMatrix *tall_beside(Arena *arena, const TallMatrix *matrix, const double *const *columns, size_t count);
