/* The largest eigenvalues of a symmetric matrix that is known only by its products, by the block Lanczos
 * method with full reorthogonalisation. The block is as wide as the number wanted, so none that repeats is
 * missed. */
#pragma once

#include "base/context.h"

typedef struct {
    size_t size;
    /* out = A x for `count` vectors, end to end. */
    bool (*multiply)(Context *ctx, const void *data, const double *x, size_t count, double *out);
    const void *data;
} SymmetricMap;

/* Gives `wanted` values, largest first, and their unit vectors, size by wanted. Unless `indefinite` is NULL,
 * it looks too for an eigenvalue that is negative beyond rounding. That search is certain up to a size of
 * 100, and beyond it may miss one that is tiny beside the largest. */
bool krylov_leading(Context *ctx, SymmetricMap map, size_t wanted, double *values, double *vectors,
                    bool *indefinite);
