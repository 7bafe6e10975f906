/* Ordering and ranking doubles. NaN is missing, and goes last; -0 equals 0. */
#pragma once

#include "base/context.h"

/* Numbers, or else codes from 0 with -1 for missing. */
typedef struct {
    const double *numbers;
    const int32_t *codes;
    bool falling;
} SortKey;

/* Fills `order` with the rows, by the first key and within its ties by the next. Stable. */
bool sort_rows(Context *ctx, const SortKey *keys, size_t key_count, size_t rows, uint32_t *order);

/* Fills `order` with the positions of `values`, smallest first. Stable. */
bool sort_order(Context *ctx, const double *values, size_t count, uint32_t *order);

/* Codes each value by its place among the distinct ones (-1 if missing). Returns those in rising order, for
 * mem_free. */
double *sort_distinct(Context *ctx, const double *values, size_t count, int32_t *codes, size_t *distinct);

/* Rearranges values (none missing) so that the one of rank `k`, from 0, is at `k`, with none larger before
 * it and none smaller after. */
void sort_select(double *values, size_t count, size_t k);

/* For qsort and bsearch, on values of which none is missing. */
static inline int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
