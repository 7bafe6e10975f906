#include "stats/counts/stratified.h"

#include <cblas.h>
#include <lapack.h>

bool mantel_haenszel_feasible(const Layer *layers, size_t count) {
    double size = (double)((layers->rows - 1) * (layers->columns - 1));
    return size <= 2500 && size * size * (double)count <= 1e9;
}

/* The covariance of two categories of a margin, times total². */
static double margin_spread(const double *totals, double total, size_t a, size_t b) {
    return totals[a] * (a == b ? total - totals[a] : -totals[b]);
}

/* Adds the gaps from independence, and the lower triangle of their hypergeometric covariance. The last row
 * and column follow from the others, and are left out. */
static void add_layer(const Layer *layer, double *gaps, double *covariance) {
    size_t rows = layer->rows - 1;
    size_t size = rows * (layer->columns - 1);
    double scale = 1 / (layer->total * layer->total * (layer->total - 1));
    for (size_t cell = 0; rows > 0 && cell < size; cell++) {
        size_t row = cell % rows;
        size_t column = cell / rows;
        gaps[cell] += layer_cell(layer, row, column) - layer_expected(layer, row, column);
        for (size_t j = column; j < layer->columns - 1; j++) {
            double across = scale * margin_spread(layer->column_totals, layer->total, column, j);
            for (size_t i = 0; i < rows; i++)
                covariance[cell * size + j * rows + i] +=
                    across * margin_spread(layer->row_totals, layer->total, row, i);
        }
    }
}

/* gaps' V⁻ gaps, on as many df as V has rank, by a pivoted Cholesky factor of the correlations. */
static bool quadratic_form(Context *ctx, double *covariance, double *gaps, size_t size, ChiSquared *test) {
    mem_auto double *work = mem_new(ctx, double, 2 * size);
    mem_auto lapack_int *pivots = mem_new(ctx, lapack_int, size);
    if (!work || !pivots)
        return false;
    for (size_t i = 0; i < size; i++) {
        work[i] = covariance[i * size + i] > 0 ? 1 / sqrt(covariance[i * size + i]) : 0;
        gaps[i] *= work[i];
    }
    for (size_t j = 0; j < size; j++)
        for (size_t i = j; i < size; i++)
            covariance[j * size + i] *= work[i] * work[j];
    lapack_int order = (lapack_int)size;
    lapack_int rank = 0;
    lapack_int status;
    LAPACK_dpstrf("L", &order, covariance, &order, pivots, &rank, &(double){1e-11}, work, &status);
    for (lapack_int i = 0; i < rank; i++)
        work[i] = gaps[pivots[i] - 1];
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, rank, covariance, order, work, 1);
    *test = (ChiSquared){cblas_ddot(rank, work, 1, work, 1), rank};
    return true;
}

bool mantel_haenszel_test(Context *ctx, const Layer *layers, size_t count, ChiSquared *test) {
    size_t size = (layers->rows - 1) * (layers->columns - 1);
    mem_auto double *gaps = mem_new0(ctx, double, size *(size + 1));
    for (size_t k = 0; gaps && k < count; k++) {
        if (!context_progress(ctx, k, count))
            return false;
        if (layers[k].total > 1)
            add_layer(&layers[k], gaps, gaps + size);
    }
    return gaps && quadratic_form(ctx, gaps + size, gaps, size, test);
}

/* The first cell of the table that has these margins and this odds ratio: the admissible root of a quadratic,
 * in the form that does not cancel. */
static double cell_at_odds(const Layer *layer, double ratio) {
    double row = layer->row_totals[0];
    double column = layer->column_totals[0];
    double linear = layer->total - row - column + ratio * (row + column);
    double constant = ratio * row * column;
    double root = sqrt(fmax(linear * linear - 4 * (ratio - 1) * constant, 0));
    return linear > 0 ? 2 * constant / (linear + root) : (linear - root) / (2 * (ratio - 1));
}

static ChiSquared breslow_day(const Layer *layers, size_t count, double ratio) {
    ChiSquared test = {0, -1};
    for (const Layer *layer = layers; layer < layers + count; layer++) {
        const double *rows = layer->row_totals;
        const double *columns = layer->column_totals;
        if (rows[0] * rows[1] * columns[0] * columns[1] == 0)
            continue;
        double fit = cell_at_odds(layer, ratio);
        double precision =
            1 / fit + 1 / (rows[0] - fit) + 1 / (columns[0] - fit) + 1 / (rows[1] - columns[0] + fit);
        test.statistic += (layer->cells[0] - fit) * (layer->cells[0] - fit) * precision;
        test.df++;
    }
    return test;
}

CommonOdds common_odds(const Layer *layers, size_t count) {
    double along = 0;
    double across = 0;
    double sums[3] = {0};
    for (const Layer *layer = layers; layer < layers + count; layer++) {
        if (layer->total == 0)
            continue;
        const double *n = layer->cells;
        double r = n[0] * n[3] / layer->total;
        double s = n[1] * n[2] / layer->total;
        double p = (n[0] + n[3]) / layer->total;
        double q = (n[1] + n[2]) / layer->total;
        along += r;
        across += s;
        sums[0] += p * r;
        sums[1] += p * s + q * r;
        sums[2] += q * s;
    }
    if (along == 0 || across == 0)
        return (CommonOdds){along / across, NAN, {NAN, 0}};
    double variance =
        (sums[0] / (along * along) + sums[1] / (along * across) + sums[2] / (across * across)) / 2;
    return (CommonOdds){along / across, sqrt(variance), breslow_day(layers, count, along / across)};
}
