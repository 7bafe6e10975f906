/* The inner kernels of cross-products, on one packed block of rows. */
#pragma once

#include <stddef.h>

/* Columns `stride` doubles apart, each with `rows` values; pad them with zeros to a multiple of LANES. */
typedef struct {
    const double *values;
    size_t rows, columns, stride;
} Packed;

/* Adds the block's cross-products to the upper triangle of `sums`, which is columns by columns. */
void tiles_add(Packed block, double *sums);

/* The same in double-double: every product is exact. */
void tiles_add_wide(Packed block, double *high, double *low);
