#include "stats/association.h"

#include "base/parallel.h"
#include "frame/variables.h"
#include "numeric/distributions.h"
#include "numeric/em.h"
#include "numeric/linalg.h"
#include "stats/correlation_test.h"
#include "stats/rank_correlation.h"

#include <lapack.h>

static bool estimate_by_em(Context *ctx, Association *association, Variables x) {
    g_autoptr(Arena) arena = arena_new();
    double *out = association->matrix->numbers;
    NormalFit fit;
    if (!em_normal(ctx, arena, x, table_names(arena, association->data), &fit, NULL) ||
        !comoments_pairwise(ctx, x, COMOMENT_CORRELATION, out, association->counts))
        return false;
    association->rows = fit.rows;
    association->unconverged = !fit.converged;
    double times = association->kind == COMOMENT_SUM ? (double)fit.rows : 1;
    for (size_t j = 0, at = 0; j < x.count; j++)
        for (size_t i = 0; i < x.count; i++, at++)
            out[at] = fit.correlation[at] *
                      (association->kind == COMOMENT_CORRELATION ? 1 : fit.sds[i] * fit.sds[j] * times);
    return true;
}

static bool estimate(Context *ctx, Association *association, Variables x) {
    double *out = association->matrix->numbers, *counts = association->counts;
    if (association->missing == MISSING_EM)
        return estimate_by_em(ctx, association, x);
    if (association->method == METHOD_KENDALL)
        return kendall_pairwise(ctx, x, out, counts, association->p);
    if (association->method == METHOD_SPEARMAN)
        return counts ? spearman_pairwise(ctx, x, out, counts) : spearman_complete(ctx, x, out);
    return counts ? comoments_pairwise(ctx, x, association->kind, out, counts)
                  : comoments_complete(ctx, x, association->kind, out);
}

static bool has_gaps(const Table *data) {
    for (size_t j = 0; j < data->count; j++)
        if (column_count_missing(data->columns[j]) > 0)
            return true;
    return false;
}

bool association_compute(Context *ctx, Arena *arena, Association *association) {
    enum { MOST_COLUMNS = 46340 }; /* whose square is the longest column */
    const Table *data = association->data;
    if (data->count > MOST_COLUMNS)
        return refuse(ctx, "a matrix of %zu columns is too large; choose at most %d", data->count,
                      MOST_COLUMNS);
    size_t cells = data->count * data->count;
    const double **columns = arena_make(arena, const double *, data->count);
    for (size_t j = 0; j < data->count; j++)
        columns[j] = data->columns[j]->numbers;
    bool kendall = association->method == METHOD_KENDALL;
    bool by_pairs = kendall || association->missing == MISSING_EM ||
                    (association->missing == MISSING_PAIRWISE && has_gaps(data));
    association->rows = data->rows;
    if (!(association->matrix = column_keep(arena, column_new(ctx, TYPE_NUMBER, cells))) ||
        (by_pairs && !(association->counts = arena_array(ctx, arena, double, cells))) ||
        (kendall && !(association->p = arena_array(ctx, arena, double, cells))) ||
        !estimate(ctx, association, (Variables){columns, data->count, data->rows}))
        return false;
    double *out = association->matrix->numbers;
    for (size_t at = 0; association->kind == COMOMENT_CORRELATION && at < cells; at += data->count + 1)
        out[at] = isnan(out[at]) && association->missing != MISSING_LISTWISE ? NAN : 1; /* as in R */
    return true;
}

/* Its number columns are views of the one array. */
Table *association_matrix(Context *ctx, const Association *association) {
    const Table *data = association->data;
    g_autoptr(Table) table = table_new(data->count);
    Column *names = column_new_factor(ctx, data->names, data->count);
    for (size_t j = 0; names && j < data->count; j++)
        names->codes[j] = (int32_t)j;
    if (!table_set(ctx, table, "column", names))
        return NULL;
    for (size_t j = 0; j < data->count; j++) {
        Column *view = column_view(ctx, association->matrix);
        if (view) {
            view->numbers += j * data->count;
            view->length = data->count;
        }
        if (!table_add(ctx, table, table_name(data, j), view))
            return NULL;
    }
    return g_steal_pointer(&table);
}

enum { A, B, N, R, P, LOWER, UPPER, PAIR_COLUMNS };

typedef struct {
    const Association *association;
    const CorrelationTest **tests; /* by the number of rows; NULL if there are few pairs */
    double critical;               /* of the normal distribution */
    Column *const *columns;
    bool intervals;
} PairRows;

/* Fisher's tanh(atanh(r) ± w), by the rule for the tanh of a sum. */
static void fill_intervals(const PairRows *rows, Range range) {
    double last_n = 0, t = NAN;
    for (size_t row = range.start; row < range.end; row++) {
        double n = rows->columns[N]->numbers[row], r = rows->columns[R]->numbers[row];
        if (n != last_n)
            t = n > 3 ? tanh(rows->critical / sqrt(n - 3)) : NAN;
        last_n = n;
        rows->columns[LOWER]->numbers[row] = (r - t) / (1 - r * t);
        rows->columns[UPPER]->numbers[row] = (r + t) / (1 + r * t);
    }
}

/* The pairs of column `a` with each later one. */
static bool fill_pairs(Context *ctx, void *data, size_t a) {
    (void)ctx;
    const PairRows *rows = data;
    const Association *association = rows->association;
    size_t count = association->data->count, start = a * (2 * count - a - 1) / 2, row = start;
    for (size_t b = a + 1, at = a * count + b; b < count; b++, at++, row++) {
        double n = association->counts ? association->counts[at] : (double)association->rows;
        double r = association->matrix->numbers[at];
        rows->columns[A]->codes[row] = (int32_t)a;
        rows->columns[B]->codes[row] = (int32_t)b;
        rows->columns[N]->numbers[row] = n;
        rows->columns[R]->numbers[row] = r;
        rows->columns[P]->numbers[row] =
            association->missing == MISSING_EM ? NAN
            : association->p                   ? association->p[at]
                             : correlation_p(rows->tests ? rows->tests[(size_t)n] : NULL, r, n);
    }
    if (rows->intervals)
        fill_intervals(rows, (Range){start, row});
    return true;
}

/* Prepares the test for each number of rows that enough pairs have. */
static bool prepare_tests(Context *ctx, Arena *arena, size_t pair_count, PairRows *rows) {
    const Association *association = rows->association;
    if (pair_count < CORRELATION_TESTS_WORTH_PREPARING || association->p ||
        association->missing == MISSING_EM)
        return true;
    size_t *cells = arena_array(ctx, arena, size_t, association->rows + 1);
    if (!cells || !(rows->tests = arena_array(ctx, arena, const CorrelationTest *, association->rows + 1)))
        return false;
    cells[association->rows] = association->counts ? 0 : association->matrix->length;
    for (size_t at = 0; association->counts && at < association->matrix->length; at++)
        cells[(size_t)association->counts[at]]++;
    for (size_t n = 0; n <= association->rows; n++)
        if (cells[n] / 2 >= CORRELATION_TESTS_WORTH_PREPARING)
            rows->tests[n] = correlation_test_new(arena, (double)n);
    return true;
}

Table *association_pairs(Context *ctx, const Association *association, double level) {
    static const char *const names[PAIR_COLUMNS] = {"a", "b", "n", "r", "p", "lower", "upper"};
    const Table *data = association->data;
    bool intervals = association->method == METHOD_PEARSON && association->missing != MISSING_EM;
    g_autoptr(Table) table = table_new(data->count * (data->count - 1) / 2);
    for (size_t k = 0; k < (intervals ? PAIR_COLUMNS : LOWER); k++)
        if (!table_set(ctx, table, names[k],
                       k < N ? column_new_factor(ctx, data->names, table->rows)
                             : column_new(ctx, TYPE_NUMBER, table->rows)))
            return NULL;
    g_autoptr(Arena) arena = arena_new();
    PairRows rows = {association, NULL, -normal_quantile((1 - level) / 2), table->columns, intervals};
    return prepare_tests(ctx, arena, table->rows, &rows) &&
                   parallel_for(ctx, data->count, 100.0 * (double)table->rows, fill_pairs, &rows)
               ? g_steal_pointer(&table)
               : NULL;
}

bool association_determinant(Context *ctx, const Association *association, double *determinant,
                             double *log_size) {
    const Column *matrix = association->matrix;
    lapack_int size = (lapack_int)association->data->count, status;
    bool undefined = column_count_missing(matrix) > 0;
    *determinant = undefined ? NAN : 0;
    *log_size = log(*determinant);
    if (undefined || (!association->counts && association->rows <= (size_t)size))
        return true;
    mem_auto double *factors = mem_new(ctx, double, matrix->length);
    mem_auto lapack_int *pivots = factors ? mem_new(ctx, lapack_int, (size_t)size) : NULL;
    if (!pivots)
        return false;
    memcpy(factors, matrix->numbers, matrix->length * sizeof *factors);
    linalg_use_one_thread();
    LAPACK_dgetrf(&size, &size, factors, &size, pivots, &status);
    double fraction = 1;
    int exponent = 0;
    for (lapack_int j = 0; j < size; j++) {
        int more;
        fraction =
            frexp(fraction * factors[(size_t)j * ((size_t)size + 1)] * (pivots[j] == j + 1 ? 1 : -1), &more);
        exponent += more;
    }
    *determinant = ldexp(fraction, exponent) + 0.0;
    *log_size = log(fabs(fraction)) + exponent * G_LN2;
    return context_continue(ctx);
}
