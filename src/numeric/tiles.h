/* The inner kernels of cross-products, on one packed block of rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Columns `stride` doubles apart, each with `rows` values; pad them with zeros to a multiple of LANES. */
typedef struct {
    const double *values;
    size_t rows, columns, stride;
    const double *lows; /* for tiles_add_wide: what rounding took from each value, or NULL for nothing */
    /* For tiles_add, or NULL: where each column's next rows are, to be fetched meanwhile. */
    const double *const *next;
} Packed;

/* Adds the block's cross-products to the upper triangle of `sums`, which is columns by columns. */
void tiles_add(Packed block, double *sums);

/* out = X B, where X is `inner` columns of `rows` values each, B is `inner` by `count` with its columns
 * `b_stride` apart, and those of `out` are `stride` apart. Trailing rows of B that are zero cost nothing. */
typedef struct {
    const double *const *x;
    const double *b;
    double *out;
    size_t rows, inner, count, b_stride, stride;
    bool streaming; /* `out` is part of something too large for the caches, so write past them */
} Multiplication;

void tiles_multiply(Multiplication product);

/* The cross-products in double-double: every product is exact. */
void tiles_add_wide(Packed block, double *high, double *low);
