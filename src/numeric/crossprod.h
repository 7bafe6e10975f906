/* Weighted cross-products of a tall matrix and a response, in one pass. */
#pragma once

#include "numeric/tall.h"

/* Where the weights and the response come from: arrays, or a function that works them out block by block. */
typedef struct {
    const double *response; /* NULL is zeros */
    const double *weights;  /* NULL is ones */
    /* Fills both arrays, using `block->scratch` as it likes, and returns the block's share of an objective.
     */
    double (*compute)(const void *data, const TallBlock *block, double *weights, double *response);
    const void *data;
    size_t scratch_arrays;
    double row_work;
} Responses;

/* Of the columns (x - shift) × unit, with the response as one more at the end. */
typedef struct {
    size_t size;
    double *high, *low; /* upper triangles; without `low`, the sums are in plain doubles */
    double *shifts;     /* 0 for a column that is not dense */
    double *units;      /* powers of two; equal for the columns of one slot */
    double objective;
} CrossProducts;

/* Fills in `high`, `low` and `objective`, for the shifts and units that are set. */
bool crossprod_compute(Context *ctx, const TallMatrix *matrix, const Responses *responses,
                       CrossProducts *out);

/* Sets each shift near its column's mean, if `shifted`, and the units to 1. */
bool crossprod_centre(Context *ctx, const TallMatrix *matrix, const Responses *responses, bool shifted,
                      CrossProducts *out);

/* Sets units that keep the sums in range and, if `shifted`, such shifts as can be taken off without rounding.
 */
bool crossprod_calibrate(Context *ctx, const TallMatrix *matrix, const Responses *responses, bool shifted,
                         CrossProducts *out);

/* Σ (x_i - centre_i)(x_j - centre_j) for plain arrays with no missing values, as a whole count by count
 * matrix. */
bool crossprod_of_columns(Context *ctx, const double *const *columns, size_t count, size_t rows,
                          const double *centres, double *out);
