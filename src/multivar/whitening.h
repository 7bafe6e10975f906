/* Turning correlated columns into uncorrelated ones. */
#pragma once

#include "numeric/comoments.h"
#include "numeric/tall.h"

/* Columns that have been centred and scaled, and from which more may then be taken. */
typedef struct {
    size_t count, rows;
    double **columns;
    const char *const *names;
    Placing *placings;
    double *lengths; /* as they were at first */
} Scaled;

/* A copy in the arena. No value may be missing or infinite. */
bool scaled_new(Context *ctx, Arena *arena, Variables x, const char *const *names, Scaled *scaled);

static inline const TallMatrix *scaled_matrix(Arena *arena, const Scaled *scaled) {
    return tall_of_columns(arena, (const double *const *)scaled->columns, scaled->count, scaled->rows);
}

/* The upper triangular W for which the columns times W are orthonormal, in the arena. A column with nothing
 * left is refused by name: it "is constant `where`", or "follows from the earlier columns `where`". */
double *whitening_of(Context *ctx, Arena *arena, const Scaled *scaled, const char *where);

/* `count` arrays in the arena. */
double **arrays_new(Context *ctx, Arena *arena, size_t count, size_t length);
