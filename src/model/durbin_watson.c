/* The statistic is eᵀA e / eᵀe, where A = DᵀD and D takes differences. Its distribution depends on the design
 * through Z, whose columns are orthonormal and span the weighted design. */
#include "model/durbin_watson.h"

#include "base/random.h"
#include "model/projection.h"
#include "numeric/decompose.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/quadratic_form.h"

enum { FEWEST_FOR_NORMAL = 100 };

/* Replaces x by A x, and returns xᵀA x. */
static double apply_differences(double *x, size_t rows) {
    double before = 0, squares = 0;
    for (size_t row = 0; row < rows; row++) {
        double after = row + 1 < rows ? x[row + 1] - x[row] : 0;
        x[row] = before - after;
        squares += after * after;
        before = after;
    }
    return squares;
}

static void weigh(const Model *model, double *x) {
    for (size_t row = 0; model->response.weights && row < model->frame->count; row++)
        x[row] *= sqrt(model->response.weights[row]);
}

/* Z c */
static bool combine_axes(Context *ctx, const Model *model, const double *coordinates, double *out) {
    if (!projection_vector(ctx, model, coordinates, out))
        return false;
    weigh(model, out);
    return true;
}

/* The statistic is a ratio of quadratic forms, with the eigenvalues of M A M, where M = I - Z Zᵀ. */
static bool exact_p(Context *ctx, const Model *model, double statistic, double *p) {
    size_t n = model->frame->count, count = model->count;
    g_autoptr(Arena) arena = arena_new();
    double *axes = arena_make(arena, double, n *count), *unit = arena_make(arena, double, count);
    for (size_t j = 0; j < count; unit[j++] = 0) {
        unit[j] = 1;
        if (!combine_axes(ctx, model, unit, axes + j * n))
            return false;
    }
    double *m = arena_make(arena, double, 3 * n * n + n), *am = m + n * n, *mam = am + n * n,
           *values = mam + n * n;
    linalg_multiply(axes, PLAIN, axes, TRANSPOSED, n, count, n, m);
    for (size_t i = 0; i < n * n; i++)
        am[i] = m[i] = (i % (n + 1) == 0) - m[i];
    for (size_t j = 0; j < n; j++)
        apply_differences(am + j * n, n);
    linalg_multiply(m, PLAIN, am, PLAIN, n, n, n, mam);
    size_t df = n - model->rank;
    if (!decompose_symmetric(ctx, mam, n, df, values, NULL))
        return false;
    for (size_t i = 0; i < df; i++)
        values[i] -= statistic;
    *p = quadratic_form_below_zero(values, df);
    return true;
}

/* Of ZᵀA Z, of ZᵀA²Z, and of the square of the first. */
typedef struct {
    double first, second, squared;
} Traces;

/* Each axis costs two passes over the rows. Where that is dear, sums of the axes with random signs stand in
 * for them (Hutchinson 1990): enough that the normal deviate has a standard error below 0.02 on any design.
 */
static bool find_traces(Context *ctx, const Model *model, double *z, Traces *traces) {
    const TallMatrix *matrix = model->gradient;
    size_t n = matrix->rows, count = model->count, probes = MAX(4, 5000 * count / n + 1);
    bool exact = count <= probes ||
                 (double)(n * count) * (double)(matrix->dense_count + 4 * matrix->slot_count + 20) < 2e8;
    mem_auto double *coordinates = mem_new(ctx, double, count);
    double share = exact ? 1 : 1 / (double)probes;
    Random random = random_stream(0, 0);
    *traces = (Traces){0};
    for (size_t probe = 0; coordinates && probe < (exact ? count : probes); probe++) {
        for (size_t j = 0; j < count; j++)
            coordinates[j] = exact ? j == probe : 2.0 * random_below(&random, 2) - 1;
        if (!combine_axes(ctx, model, coordinates, z))
            return false;
        traces->first += share * apply_differences(z, n);
        traces->second += share * shifted_dot(z, 0, z, n);
        weigh(model, z);
        if (!projection_coordinates(ctx, model, z, coordinates))
            return false;
        traces->squared += share * shifted_dot(coordinates, 0, coordinates, count);
    }
    return coordinates;
}

bool durbin_watson(Context *ctx, const Model *model, const double *residuals, double *statistic, double *p) {
    size_t rows = model->frame->count;
    mem_auto double *scratch = mem_new(ctx, double, rows);
    if (!scratch)
        return false;
    memcpy(scratch, residuals, rows * sizeof *scratch);
    *statistic = apply_differences(scratch, rows) / shifted_dot(residuals, 0, residuals, rows);
    if (rows < FEWEST_FOR_NORMAL && !model->smooths) /* whose fit is no projection */
        return exact_p(ctx, model, *statistic, p);
    Traces traces;
    if (!find_traces(ctx, model, scratch, &traces))
        return false;
    double n = (double)rows, df = model->df_residual;
    double sum = 2 * (n - 1) - traces.first, squares = 2 * (3 * n - 4) - 2 * traces.second + traces.squared;
    double mean = sum / df, variance = 2 * (squares - sum * mean) / (df * (df + 2));
    *p = normal_upper((mean - *statistic) / sqrt(variance));
    return true;
}
