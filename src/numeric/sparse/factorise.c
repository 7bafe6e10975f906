/* The values of a sparse factor, and solutions by it. */
#include "numeric/sparse/factor.h"

#include <math.h>
#include <omp.h>

/* Leaves in `work`, at the rows that it has, a column of I + M less what the peeled columns before it take.
 */
static void update_column(const SparseFactor *factor, const double *values, size_t j) {
    Triangle matrix = factor->matrix;
    double *work = factor->work;
    for (size_t at = matrix.starts[j]; at < matrix.starts[j + 1]; at++)
        work[matrix.rows[at]] = values[matrix.sources[at]];
    work[j] += 1;
    for (size_t k = matrix.row_starts[j]; k < matrix.row_starts[j + 1]; k++) {
        struct InRow from = matrix.in_rows[k];
        if (from.column >= MIN(j, factor->peeled))
            continue;
        double times = factor->peeled_values[from.at];
        for (size_t at = from.at, end = matrix.starts[from.column + 1]; at < end; at++)
            work[matrix.rows[at]] -= times * factor->peeled_values[at];
    }
}

static void factorise_peeled(const SparseFactor *factor, const double *values) {
    Triangle matrix = factor->matrix;
    for (size_t j = 0; j < factor->peeled; j++) {
        update_column(factor, values, j);
        double reciprocal = 1 / sqrt(factor->work[j]);
        for (size_t at = matrix.starts[j]; at < matrix.starts[j + 1]; at++)
            factor->peeled_values[at] = factor->work[matrix.rows[at]] * reciprocal;
    }
}

static bool reserve_core(Context *ctx, SparseFactor *factor) {
    const cholmod_factor *lower = factor->core_factor;
    double held = lower->is_super ? (double)(lower->xsize + lower->ssize + lower->maxcsize)
                                  : 2 * (factor->common.lnz + (double)factor->core.nzmax);
    factor->core.xtype = CHOLMOD_REAL;
    return arena_own(factor->arena, factor_charge(ctx, held + 20.0 * (double)lower->n), mem_free) &&
           (factor->core.x = arena_array(ctx, factor->arena, double, factor->core.nzmax));
}

/* CHOLMOD keeps a column alone, or in a supernode. */
static bool find_core_columns(Context *ctx, SparseFactor *factor) {
    const cholmod_factor *lower = factor->core_factor;
    size_t before = factor->matrix.starts[factor->peeled];
    uint32_t *rows = arena_array(ctx, factor->arena, uint32_t, lower->is_super ? lower->ssize : lower->nzmax);
    const int64_t *firsts = lower->super, *own_rows = lower->is_super ? lower->s : lower->i,
                  *row_starts = lower->is_super ? lower->pi : lower->p,
                  *value_starts = lower->is_super ? lower->px : lower->p;
    FactorColumn *column = factor->columns + factor->peeled;
    for (size_t s = 0; rows && s < (lower->is_super ? lower->nsuper : lower->n); s++) {
        size_t height = lower->is_super ? row_starts[s + 1] - row_starts[s] : ((const int64_t *)lower->nz)[s];
        size_t width = lower->is_super ? firsts[s + 1] - firsts[s] : 1;
        for (size_t at = row_starts[s]; at < row_starts[s] + height; at++)
            rows[at] = (uint32_t)(factor->peeled + own_rows[at]);
        for (size_t k = 0; k < width; k++)
            *column++ = (FactorColumn){rows + row_starts[s] + k, before + value_starts[s] + k * (height + 1),
                                       (uint32_t)(height - k), (uint32_t)k};
    }
    return (factor->core_known = rows);
}

static bool factorise_core(Context *ctx, SparseFactor *factor, const double *values, bool *positive) {
    if (!factor->core.x && !reserve_core(ctx, factor))
        return false;
    const int64_t *starts = factor->core.p, *rows = factor->core.i;
    double *work = factor->work + factor->peeled, *core = factor->core.x;
    for (size_t j = 0; j < factor->core.ncol; j++) {
        for (int64_t at = starts[j]; at < starts[j + 1]; at++)
            work[rows[at]] = 0;
        update_column(factor, values, factor->peeled + j);
        for (int64_t at = starts[j]; at < starts[j + 1]; at++)
            core[at] = work[rows[at]];
    }
    /* CHOLMOD asks OpenMP for threads of its own, however few the program wants. OpenBLAS must then ask for
     * none, as it would wait for them for ever. */
    int levels = omp_get_max_active_levels(), threads = omp_get_max_threads();
    omp_set_num_threads(1);
    omp_set_max_active_levels(0);
    cholmod_l_factorize(&factor->core, factor->core_factor, &factor->common);
    omp_set_max_active_levels(levels);
    omp_set_num_threads(threads);
    *positive = factor->common.status == CHOLMOD_OK;
    return factor_check_status(ctx, factor) &&
           (!*positive || factor->core_known || find_core_columns(ctx, factor));
}

bool sparse_factorise(Context *ctx, SparseFactor *factor, const double *values, double *log_determinant) {
    bool positive = true;
    factorise_peeled(factor, values);
    if (!context_continue(ctx) || (factor->core_factor && !factorise_core(ctx, factor, values, &positive)))
        return false;
    double sum = 0;
    for (size_t j = 0; positive && j < factor->pattern.size; j++)
        sum += log(*factor_values(factor, factor->columns[j]));
    *log_determinant = positive && isfinite(sum) ? 2 * sum : NAN;
    return true;
}

static void substitute(const SparseFactor *factor, double *x) {
    size_t size = factor->pattern.size;
    for (size_t j = 0; j < size; j++) {
        FactorColumn column = factor->columns[j];
        const double *values = factor_values(factor, column);
        double solved = x[j] /= values[0];
        for (size_t i = 1; solved != 0 && i < column.count; i++)
            x[column.rows[i]] -= values[i] * solved;
    }
    for (size_t j = size; j-- > 0;) {
        FactorColumn column = factor->columns[j];
        const double *values = factor_values(factor, column);
        double rest = x[j];
        for (size_t i = column.count; i-- > 1;)
            rest -= values[i] * x[column.rows[i]];
        x[j] = rest / values[0];
    }
}

void sparse_solve(const SparseFactor *factor, double *columns, size_t count) {
    size_t size = factor->pattern.size;
    for (double *column = columns; column < columns + count * size; column += size) {
        for (size_t j = 0; j < size; j++)
            factor->work[factor->position[j]] = column[j];
        substitute(factor, factor->work);
        for (size_t j = 0; j < size; j++)
            column[j] = factor->work[factor->position[j]];
    }
}
