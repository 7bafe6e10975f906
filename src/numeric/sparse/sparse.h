/* The Cholesky factor of I + M for a sparse, positive semidefinite M, by CHOLMOD; and those elements of the
 * inverse that lie within the factor's pattern. It belongs to one thread at a time. */
#pragma once

#include "base/arena.h"

/* By columns, with the rows of each in any order. An element below the diagonal only mirrors one above it. */
typedef struct {
    size_t size;
    const int64_t *starts; /* size + 1 offsets into `rows` */
    const int64_t *rows;
    size_t leading; /* so many columns fall in small dense blocks that meet only later columns, each block
                       with all its columns alike */
} SparsePattern;

typedef struct SparseFactor SparseFactor;

/* Chooses an order that keeps the factor sparse. It borrows the pattern,
 * and lives in the arena. */
SparseFactor *sparse_new(Context *ctx, Arena *arena, SparsePattern pattern);

/* The operations that one factorisation takes. It cannot be cancelled, so a caller should limit them. */
double sparse_operations(const SparseFactor *factor);

/* The logarithm is NaN if the matrix is not positive definite, and the factor is then of no use. */
bool sparse_factorise(Context *ctx, SparseFactor *factor, const double *values, double *log_determinant);

/* Replaces each of the columns by the inverse times it. */
void sparse_solve(const SparseFactor *factor, double *columns, size_t count);

/* `entries` receives the inverse at each place in the pattern. */
bool sparse_invert(Context *ctx, SparseFactor *factor, double *entries);

/* After sparse_invert: one element of the inverse, or NaN if it is outside the factor's pattern. */
double sparse_inverse_at(const SparseFactor *factor, size_t row, size_t column);
