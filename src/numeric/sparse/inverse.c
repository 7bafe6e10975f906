/* The elements of a sparse matrix's inverse that lie within its factor's pattern. */
#include "numeric/sparse/factor.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>
#include <string.h>

/* Narrower supernodes are inverted a column at a time, as calls to BLAS would cost more than they save. */
enum { BLAS_FROM = 12 };

/* The first place in a column, from `from` on, that is at `row` or further down. */
static inline size_t seek(FactorColumn column, size_t from, size_t row) {
    size_t if_full = row - column.rows[0], end = column.count;
    if (if_full < end && column.rows[if_full] == row)
        return if_full;
    while (from < end) {
        size_t middle = (from + end) / 2;
        if (column.rows[middle] < row)
            from = middle + 1;
        else
            end = middle;
    }
    return from;
}

/* SIZE_MAX outside the factor's pattern. */
static size_t place_of(const SparseFactor *factor, size_t row, size_t column) {
    size_t i = factor->position[row], j = factor->position[column];
    FactorColumn within = factor->columns[MIN(i, j)];
    size_t at = seek(within, 0, MAX(i, j));
    return at < within.count && within.rows[at] == MAX(i, j) ? within.at + at : SIZE_MAX;
}

/* The lower triangle of the inverse at the rows below a column's diagonal, which the pattern always holds. */
static void gather(const SparseFactor *factor, FactorColumn of) {
    size_t below = of.count - 1;
    const uint32_t *rows = of.rows + 1;
    for (size_t j = 0; j < below; j++) {
        FactorColumn column = factor->columns[rows[j]];
        const double *known = factor->inverse + column.at;
        double *out = factor->gathered + j * below;
        if (column.count == factor->pattern.size - rows[j]) /* it has every row */
            for (size_t i = j; i < below; i++)
                out[i] = known[rows[i] - rows[j]];
        else
            for (size_t i = j, at = 0; i < below; i++)
                out[i] = known[at = seek(column, at, rows[i])];
    }
}

/* Takahashi's recurrence: with y the column below its diagonal d, over d, and Z the inverse so far, the new
 * column is -Z y, and its diagonal 1/d² + yᵀZ y. */
static void invert_column(const SparseFactor *factor, FactorColumn column) {
    size_t below = column.count - 1;
    const double *values = factor_values(factor, column) + 1;
    double *out = factor->inverse + column.at + 1, diagonal = values[-1], form = 0;
    gather(factor, column);
    memset(out, 0, below * sizeof *out);
    for (size_t j = 0; j < below; j++) {
        const double *known = factor->gathered + j * below;
        double sum = out[j] + known[j] * values[j];
        for (size_t i = j + 1; i < below; i++) {
            out[i] += known[i] * values[j];
            sum += known[i] * values[i];
        }
        form += sum * values[j];
        out[j] = -sum / diagonal;
    }
    out[-1] = (1 + form) / (diagonal * diagonal);
}

/* The same for a whole supernode, where Y is what lies below its triangle, times the triangle's inverse. */
static bool invert_supernode(Context *ctx, const SparseFactor *factor, FactorColumn first,
                             FactorColumn last) {
    blasint height = (blasint)first.count, width = (blasint)last.rank + 1, below = height - width, status;
    double *out = factor->inverse + first.at;
    size_t cells = (size_t)first.count * (last.rank + 1);
    memcpy(out, factor_values(factor, first), cells * sizeof *out);
    mem_auto double *y = mem_new(ctx, double, (size_t)below *(size_t)width);
    if (!y)
        return false;
    if (below > 0) {
        LAPACK_dlacpy("A", &below, &width, out + width, &height, y, &below);
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, below, width, 1, out,
                    height, y, below);
    }
    LAPACK_dpotri("L", &width, out, &height, &status);
    if (below > 0) {
        gather(factor, last);
        cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, below, width, -1, factor->gathered, below, y, below,
                    0, out + width, height);
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, width, below, -1, y, below, out + width,
                    height, 1, out, height);
    }
    return context_continue(ctx);
}

static size_t inverted_together(FactorColumn last) {
    return last.rank + 1 < BLAS_FROM ? 1 : last.rank + 1;
}

static bool reserve_inverse(Context *ctx, SparseFactor *factor) {
    SparsePattern pattern = factor->pattern;
    size_t tallest = 0, values = factor->matrix.starts[factor->peeled];
    if (factor->core_factor)
        values += factor->core_factor->is_super ? factor->core_factor->xsize : factor->core_factor->nzmax;
    for (size_t end = pattern.size; end > 0; end -= inverted_together(factor->columns[end - 1]))
        tallest = MAX(tallest, factor->columns[end - 1].count);
    if (!(factor->inverse = arena_array(ctx, factor->arena, double, values)) ||
        !(factor->gathered = arena_array(ctx, factor->arena, double, tallest *tallest)) ||
        !(factor->places = arena_array(ctx, factor->arena, size_t, (size_t)pattern.starts[pattern.size])))
        return false;
    for (size_t j = 0; j < pattern.size; j++)
        for (int64_t at = pattern.starts[j]; at < pattern.starts[j + 1]; at++)
            factor->places[at] = place_of(factor, (size_t)pattern.rows[at], j);
    return true;
}

bool sparse_invert(Context *ctx, SparseFactor *factor, double *entries) {
    if (!factor->places && !reserve_inverse(ctx, factor))
        return false;
    for (size_t end = factor->pattern.size, width; end > 0; end -= width) {
        FactorColumn last = factor->columns[end - 1];
        if ((width = inverted_together(last)) == 1)
            invert_column(factor, last);
        else if (!invert_supernode(ctx, factor, factor->columns[end - width], last))
            return false;
    }
    for (int64_t at = 0; at < factor->pattern.starts[factor->pattern.size]; at++)
        entries[at] = factor->inverse[factor->places[at]];
    return true;
}

double sparse_inverse_at(const SparseFactor *factor, size_t row, size_t column) {
    size_t place = place_of(factor, row, column);
    return place == SIZE_MAX ? NAN : factor->inverse[place];
}
