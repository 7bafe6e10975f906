/* A matrix of many rows that is never stored: its source hands out blocks of rows.
 *
 * Some columns come as numbers. The others come through slots: a slot gives each row a cell (such as a
 * combination of factor levels) and perhaps a scale, and a fixed sparse map says what each cell contributes
 * to which columns. So a factor costs one indexed add a row, however many levels it has. A vector over the
 * dense columns and then all the slots' cells is called expanded. */
#pragma once

#include "base/arena.h"
#include "base/parallel.h"

enum { TALL_BLOCK = 512, TALL_PANEL = 32 };

typedef struct {
    uint32_t column;
    float weight;
} SlotEntry;

typedef struct {
    size_t cells;
    bool scaled;
    const size_t *starts; /* cells + 1 offsets into `entries` */
    const SlotEntry *entries;
} Slot;

/* The source points each of these at its own data, or at the space that comes with it. */
typedef struct {
    size_t start, count;
    const double **dense;
    const int32_t **cells;
    const double **scales; /* NULL for a slot that is not scaled */
    size_t stride;         /* room for `count` values, padded for vectors and cache sets */
    double *number_space;  /* `stride` for each dense column, then for each slot */
    int32_t *cell_space;   /* `stride` for each slot */
    double *scratch;       /* `stride` for each array that the pass asked for */
    double *panel;         /* `stride` for each of TALL_PANEL, which tall_row_squares overwrites */
} TallBlock;

typedef struct {
    size_t rows, columns;
    bool intercept; /* column 0 is all ones, and the first dense column */
    size_t dense_count;
    const size_t *dense_columns; /* rising; NULL if all columns are dense */
    size_t slot_count;
    const Slot *slots;
    void (*load)(const void *source, TallBlock *block);
    const void *source;
} TallMatrix;

/* On arrays that exist, which must outlast it; a NULL first column is an intercept. */
TallMatrix *tall_of_columns(Arena *arena, const double *const *columns, size_t count, size_t rows);

static inline size_t tall_dense_column(const TallMatrix *matrix, size_t index) {
    return matrix->dense_columns ? matrix->dense_columns[index] : index;
}

size_t tall_expanded_size(const TallMatrix *matrix);

typedef struct {
    Stripes stripes;
    size_t scratch_arrays;
    double row_work; /* nanoseconds, beyond reading the row */
    void (*visit)(void *data, size_t stripe, const TallBlock *block);
    void *data;
} TallPass;

/* Visits every block: those of one stripe in order, and the stripes in parallel. */
bool tall_pass(Context *ctx, const TallMatrix *matrix, TallPass pass);

/* Stripes for a pass that keeps `doubles` of sums for each. */
Stripes tall_stripes(const TallMatrix *matrix, size_t doubles);

/* Coefficients as an expanded vector; and the transpose, from expanded sums to sums by column. */
void tall_expand(const TallMatrix *matrix, const double *coefficients, double *expanded);
void tall_collapse(const TallMatrix *matrix, const double *expanded, double *sums);

/* out = X b on a block. With `shifts` (by column, or NULL), each dense column has its shift taken off first.
 */
void tall_multiply(const TallMatrix *matrix, const TallBlock *block, const double *expanded,
                   const double *shifts, double *out);

/* Adds the slots' part of X b alone. */
void tall_add_slots(const TallMatrix *matrix, const TallBlock *block, const double *expanded, double *out);

/* Adds Xᵀ v on a block to expanded sums. */
void tall_add_transposed(const TallMatrix *matrix, const TallBlock *block, const double *v,
                         const double *shifts, double *expanded);

/* X b on all rows. */
bool tall_apply(Context *ctx, const TallMatrix *matrix, const double *coefficients, double *out);
/* The same, with `shifts` as in tall_multiply. */
bool tall_apply_shifted(Context *ctx, const TallMatrix *matrix, const double *coefficients,
                        const double *shifts, double *out);

/* A value for each row, which `of` works out for a block at a time. */
typedef struct {
    const double *(*of)(const void *data, const TallBlock *block);
    const void *data;
    size_t scratch_arrays;
    double row_work;
} TallVector;

/* Xᵀ v on all rows. */
bool tall_apply_transposed(Context *ctx, const TallMatrix *matrix, TallVector v, double *out);

/* `out[k]` receives the matrix times column k of the coefficients. */
bool tall_apply_all(Context *ctx, const TallMatrix *matrix, const double *coefficients, size_t count,
                    double *const *out);

/* Each of `count` columns of coefficients, expanded, one after another; for mem_free. */
double *tall_expand_all(Context *ctx, const TallMatrix *matrix, const double *coefficients, size_t count);

/* X B on a block, from tall_expand_all; the columns of `out` are `stride` apart. */
void tall_multiply_all(const TallMatrix *matrix, const TallBlock *block, const double *expanded, size_t count,
                       double *out);

/* The squared length of each row of X B on a block, from tall_expand_all. */
void tall_row_squares(const TallMatrix *matrix, const TallBlock *block, const double *expanded, size_t count,
                      double *out);

/* Σ (x - shift) y, in a fixed order. */
double shifted_dot(const double *x, double shift, const double *y, size_t count);
