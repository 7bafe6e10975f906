#include "numeric/sparse.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>
#include <omp.h>
#include <string.h>
#include <suitesparse/cholmod.h>

/* Narrower supernodes are inverted a column at a time, as calls to BLAS would cost more than they save. */
enum { BLAS_FROM = 12 };

/* One column of the factor, from its diagonal down, whether CHOLMOD keeps it alone or in a supernode. */
typedef struct {
    const int64_t *rows; /* rising */
    size_t count;
    size_t at;   /* of its diagonal, among the values */
    size_t rank; /* its place in its supernode */
} FactorColumn;

struct SparseFactor {
    Arena *arena;
    SparsePattern pattern;
    cholmod_common common;
    cholmod_factor *lower;
    FactorColumn *columns; /* known after the first factorisation */
    size_t *position;      /* of each of the matrix's columns among the factor's */
    double *permuted;
    double *inverse;  /* laid out as the factor's values */
    size_t *places;   /* there, of the pattern's elements */
    double *gathered; /* a square of the inverse */
};

static void release(void *data) {
    SparseFactor *factor = data;
    cholmod_l_free_factor(&factor->lower, &factor->common);
    cholmod_l_finish(&factor->common);
}

static cholmod_sparse matrix_of(SparsePattern pattern, const double *values) {
    return (cholmod_sparse){.nrow = pattern.size,
                            .ncol = pattern.size,
                            .nzmax = (size_t)pattern.starts[pattern.size],
                            .p = (void *)pattern.starts,
                            .i = (void *)pattern.rows,
                            .x = (void *)values,
                            .stype = 1,
                            .itype = CHOLMOD_LONG,
                            .xtype = values ? CHOLMOD_REAL : CHOLMOD_PATTERN,
                            .dtype = CHOLMOD_DOUBLE,
                            .packed = true};
}

static bool check_status(Context *ctx, const SparseFactor *factor) {
    ctx->error.fatal |= factor->common.status < CHOLMOD_OK;
    return factor->common.status >= CHOLMOD_OK ||
           refuse(ctx, "not enough memory for a sparse factorisation; use fewer rows or levels");
}

/* CHOLMOD's allocator can be changed only for the whole process. So the budget is charged in advance for what
 * it will take, by a block that is never touched. */
static void *charge(Context *ctx, double words) {
    return mem_new(ctx, int64_t, (size_t)fmin(words, 1e18));
}

static bool analyse(Context *ctx, SparseFactor *factor) {
    cholmod_sparse matrix = matrix_of(factor->pattern, NULL);
    mem_auto void *ordering = charge(ctx, 5.0 * (double)matrix.nzmax + 30.0 * (double)matrix.ncol);
    if (!ordering)
        return false;
    factor->lower = cholmod_l_analyze(&matrix, &factor->common);
    return check_status(ctx, factor);
}

SparseFactor *sparse_new(Context *ctx, Arena *arena, SparsePattern pattern) {
    SparseFactor *factor = arena_make(arena, SparseFactor, 1);
    *factor = (SparseFactor){arena, pattern};
    cholmod_common *common = &factor->common;
    cholmod_l_start(common);
    arena_own(arena, factor, release);
    common->print = 0;
    common->nmethods = 1; /* METIS, the other choice, prints and exits when memory runs out */
    common->method[0].ordering = CHOLMOD_AMD;
    common->final_ll = true;
    common->grow2 = 0;
    return analyse(ctx, factor) ? factor : NULL;
}

double sparse_operations(const SparseFactor *factor) {
    return factor->common.fl;
}

static bool reserve_factor(Context *ctx, SparseFactor *factor) {
    const cholmod_factor *lower = factor->lower;
    size_t size = lower->n;
    double held =
        lower->is_super ? (double)(lower->xsize + lower->ssize + lower->maxcsize) : 2 * factor->common.lnz;
    double copies = 4.0 * (double)factor->pattern.starts[size] + 20.0 * (double)size;
    return arena_own(factor->arena, charge(ctx, held + copies), mem_free) &&
           (factor->columns = arena_array(ctx, factor->arena, FactorColumn, size)) &&
           (factor->position = arena_array(ctx, factor->arena, size_t, size)) &&
           (factor->permuted = arena_array(ctx, factor->arena, double, size));
}

static void find_columns(SparseFactor *factor) {
    const cholmod_factor *lower = factor->lower;
    const int64_t *order = lower->Perm, *starts = lower->p, *counts = lower->nz;
    for (size_t j = 0; j < lower->n; j++) {
        factor->position[order[j]] = j;
        if (!lower->is_super)
            factor->columns[j] = (FactorColumn){(int64_t *)lower->i + starts[j], counts[j], starts[j]};
    }
    const int64_t *firsts = lower->super, *row_starts = lower->pi, *value_starts = lower->px;
    for (size_t s = 0; lower->is_super && s < lower->nsuper; s++) {
        size_t height = row_starts[s + 1] - row_starts[s], width = firsts[s + 1] - firsts[s];
        for (size_t k = 0; k < width; k++)
            factor->columns[firsts[s] + k] = (FactorColumn){
                (int64_t *)lower->s + row_starts[s] + k, height - k, value_starts[s] + k * (height + 1), k};
    }
}

bool sparse_factorise(Context *ctx, SparseFactor *factor, const double *values, double *log_determinant) {
    if (!context_continue(ctx) || (!factor->columns && !reserve_factor(ctx, factor)))
        return false;
    cholmod_sparse matrix = matrix_of(factor->pattern, values);
    /* CHOLMOD asks OpenMP for threads of its own, however few the program wants. */
    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    cholmod_l_factorize_p(&matrix, (double[]){1, 0}, NULL, 0, factor->lower, &factor->common);
    omp_set_max_active_levels(levels);
    *log_determinant = NAN;
    if (factor->common.status != CHOLMOD_OK)
        return check_status(ctx, factor);
    find_columns(factor);
    const double *lower = factor->lower->x;
    double sum = 0;
    for (size_t j = 0; j < factor->pattern.size; j++)
        sum += log(lower[factor->columns[j].at]);
    *log_determinant = isfinite(sum) ? 2 * sum : NAN;
    return true;
}

/* cholmod_solve calls BLAS four times for each supernode, and most have a single column. */
static void substitute(const SparseFactor *factor, double *x) {
    size_t size = factor->pattern.size;
    for (size_t j = 0; j < size; j++) {
        FactorColumn column = factor->columns[j];
        const double *values = (const double *)factor->lower->x + column.at;
        double solved = x[j] /= values[0];
        for (size_t i = 1; i < column.count; i++)
            x[column.rows[i]] -= values[i] * solved;
    }
    for (size_t j = size; j-- > 0;) {
        FactorColumn column = factor->columns[j];
        const double *values = (const double *)factor->lower->x + column.at;
        double rest = x[j];
        for (size_t i = 1; i < column.count; i++)
            rest -= values[i] * x[column.rows[i]];
        x[j] = rest / values[0];
    }
}

void sparse_solve(const SparseFactor *factor, double *columns, size_t count) {
    size_t size = factor->pattern.size;
    for (double *column = columns; column < columns + count * size; column += size) {
        for (size_t j = 0; j < size; j++)
            factor->permuted[factor->position[j]] = column[j];
        substitute(factor, factor->permuted);
        for (size_t j = 0; j < size; j++)
            column[j] = factor->permuted[factor->position[j]];
    }
}

/* The first place in a column, from `from` on, whose row is not above `row`. */
static inline size_t seek(FactorColumn column, size_t from, int64_t row) {
    size_t if_full = (size_t)(row - column.rows[0]), end = column.count;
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
    size_t at = seek(within, 0, (int64_t)MAX(i, j));
    return at < within.count && within.rows[at] == (int64_t)MAX(i, j) ? within.at + at : SIZE_MAX;
}

/* The lower triangle of the inverse at the rows below a column's diagonal, which the pattern always holds. */
static void gather(const SparseFactor *factor, FactorColumn of) {
    size_t below = of.count - 1;
    const int64_t *rows = of.rows + 1;
    for (size_t j = 0; j < below; j++) {
        FactorColumn column = factor->columns[rows[j]];
        for (size_t i = j, at = 0; i < below; i++) {
            at = seek(column, at, rows[i]);
            factor->gathered[j * below + i] = factor->inverse[column.at + at];
        }
    }
}

/* Takahashi's recurrence: with y the column below its diagonal d, over d, and Z the inverse so far, the new
 * column is -Z y, and its diagonal 1/d² + yᵀZ y. */
static void invert_column(const SparseFactor *factor, FactorColumn column) {
    size_t below = column.count - 1;
    const double *values = (const double *)factor->lower->x + column.at + 1;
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
    size_t cells = first.count * (last.rank + 1);
    memcpy(out, (const double *)factor->lower->x + first.at, cells * sizeof *out);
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
    size_t tallest = 0, values = factor->lower->is_super ? factor->lower->xsize : factor->lower->nzmax;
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
