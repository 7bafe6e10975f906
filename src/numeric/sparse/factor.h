/* The inside of a SparseFactor. Rows and columns here are in the factor's order.
 *
 * CHOLMOD spends microseconds on every supernode, and the pattern's leading blocks would be thousands of tiny
 * ones. So those that are short are peeled off and eliminated here, and CHOLMOD has the core that they leave.
 */
#pragma once

#include "numeric/sparse/sparse.h"

#include <suitesparse/cholmod.h>

/* One column of the factor, from its diagonal down. */
typedef struct {
    const uint32_t *rows; /* rising */
    size_t at;            /* of its diagonal, among the peeled values and then CHOLMOD's */
    uint32_t count;
    uint32_t rank; /* its place in its supernode */
} FactorColumn;

/* The lower triangle of the matrix, with rows rising in each column, and a way to go along its rows. */
typedef struct {
    size_t *starts, *row_starts;
    uint32_t *rows;
    size_t *sources; /* of each element, in the pattern */
    struct InRow {
        size_t column, at;
    } * in_rows;
} Triangle;

struct SparseFactor {
    Arena *arena;
    SparsePattern pattern;
    uint32_t *position; /* of each of the pattern's columns */
    Triangle matrix;
    size_t peeled; /* columns; the factor has the matrix's own pattern in them */
    double *peeled_values;
    cholmod_common common;
    cholmod_sparse core;         /* a lower triangle */
    cholmod_factor *core_factor; /* NULL if all is peeled */
    bool core_known;             /* its columns are, after the first factorisation */
    FactorColumn *columns;
    double *work; /* a column */

    double *inverse;  /* laid out as the factor's values */
    size_t *places;   /* there, of the pattern's elements */
    double *gathered; /* a square of the inverse */
};

static inline const double *factor_values(const SparseFactor *factor, FactorColumn column) {
    size_t peeled = factor->matrix.starts[factor->peeled];
    return column.at < peeled || !factor->core_factor
               ? factor->peeled_values + column.at
               : (const double *)factor->core_factor->x + (column.at - peeled);
}

/* False, with an error, if CHOLMOD ran out of memory. */
bool factor_check_status(Context *ctx, const SparseFactor *factor);

/* CHOLMOD's allocator can be changed only for the whole process. So the budget is charged in advance for what
 * it will take, by a block that is never touched. For mem_free. */
static inline void *factor_charge(Context *ctx, double words) {
    return mem_new(ctx, int64_t, (size_t)MIN(words, 1e18));
}
