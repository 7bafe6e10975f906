/* What each term of a design adds to those before it, as orthonormal columns. */
#pragma once

#include "formula/design.h"

typedef struct {
    size_t rows, rank, term_count;
    double *columns; /* rows by rank; each sums to 0 */
    size_t *starts;  /* term t has the columns from starts[t] up to starts[t + 1]; none if it is aliased */
} TermBasis;

static inline size_t term_df(const TermBasis *basis, size_t term) {
    return basis->starts[term + 1] - basis->starts[term];
}

static inline size_t residual_df(const TermBasis *basis) {
    return basis->rows - 1 - basis->rank;
}

/* The frame must have an intercept, which gets no column. It lives in the arena. */
bool term_basis_new(Context *ctx, Arena *arena, const ModelFrame *frame, TermBasis *basis);
