#include "model/gee/working.h"

#include "model/gee/ar1.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"

#include <string.h>

enum { MOST_UNSTRUCTURED_TIMES = 100 };

/* An eigenvalue as near to 0 as this is taken for 0. */
static const double NEGLIGIBLE = 1e-9;

static const char *times_meant(const Clusters *clusters) {
    return clusters->distinct_times ? "distinct times" : "rows in the largest cluster";
}

static bool check_fixed(Context *ctx, const GeeSettings *settings, const Clusters *clusters) {
    size_t size = settings->size;
    const double *matrix = settings->matrix;
    if (size != clusters->time_count)
        return refuse(ctx,
                      "`matrix` is %zu by %zu, but there are %zu %s; give it a row and a column for each",
                      size, size, clusters->time_count, times_meant(clusters));
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i <= j; i++) {
            double above = matrix[j * size + i], below = matrix[i * size + j];
            if (i == j ? !(fabs(above - 1) <= NEGLIGIBLE) : !(fabs(above) < 1))
                return refuse(
                    ctx, "`matrix` has %s in row %zu, column %zu, so it is not a correlation matrix; %s",
                    NUMBER(above), i + 1, j + 1,
                    i == j ? "put 1 on the diagonal" : "give values between -1 and 1 off the diagonal");
            if (!(fabs(above - below) <= NEGLIGIBLE))
                return refuse(ctx,
                              "`matrix` has %s in row %zu, column %zu, but %s in row %zu, column %zu; a "
                              "correlation matrix is symmetric, so make them the same",
                              NUMBER(above), i + 1, j + 1, NUMBER(below), j + 1, i + 1);
        }
    mem_auto double *root = mem_new(ctx, double, size *size);
    return root &&
           (linalg_cholesky(memcpy(root, matrix, size * size * sizeof *root), size) ||
            refuse(ctx, "`matrix` is not positive definite, so no data could have these correlations; "
                        "move them towards 0, or use correlation=unstructured"));
}

/* From no more clusters than times, the estimate would be singular. */
static bool check_unstructured(Context *ctx, const Clusters *clusters) {
    size_t times = clusters->time_count, most = MIN(clusters->count - 1, MOST_UNSTRUCTURED_TIMES);
    return times <= most || refuse(ctx,
                                   "%zu %s are too many times for correlation=unstructured, which takes at "
                                   "most %d, and fewer than the %zu "
                                   "clusters; use ar1 or exchangeable, or group the times",
                                   times, times_meant(clusters), MOST_UNSTRUCTURED_TIMES, clusters->count);
}

bool working_start(Context *ctx, Arena *arena, const GeeSettings *settings, const Clusters *clusters,
                   Working *out) {
    *out = (Working){settings->form, clusters};
    if (out->form < WORKING_UNSTRUCTURED)
        return true;
    size_t cells = clusters->time_count * clusters->time_count;
    if (!(out->form == WORKING_FIXED ? check_fixed(ctx, settings, clusters)
                                     : check_unstructured(ctx, clusters)) ||
        !(out->matrix = arena_array(ctx, arena, double, cells)))
        return false;
    if (out->form == WORKING_FIXED)
        memcpy(out->matrix, settings->matrix, cells * sizeof(double));
    return true;
}

/* Of v[j] v[k], over all pairs of rows in a cluster. NULL values are ones. */
static double sum_of_products(const Clusters *clusters, const double *values) {
    double total = 0;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        double earlier = 0;
        for (size_t i = clusters->starts[cluster]; i < clusters->starts[cluster + 1]; i++) {
            double value = values ? values[i] : 1;
            total += value * earlier;
            earlier += value;
        }
    }
    return total;
}

/* The products are summed above the diagonal, and their weights below it. */
static void estimate_unstructured(Working *working, const double *weighted, const double *weights) {
    const Clusters *clusters = working->clusters;
    size_t size = clusters->time_count;
    double *matrix = memset(working->matrix, 0, size * size * sizeof(double));
    for (size_t cluster = 0; cluster < clusters->count; cluster++)
        for (size_t k = clusters->starts[cluster]; k < clusters->starts[cluster + 1]; k++)
            for (size_t j = clusters->starts[cluster]; j < k; j++) {
                size_t early = (size_t)clusters->times[j], late = (size_t)clusters->times[k];
                matrix[late * size + early] += weighted[j] * weighted[k];
                matrix[early * size + late] += weights ? weights[j] * weights[k] : 1;
            }
    for (size_t late = 0; late < size; late++) {
        for (size_t early = 0; early < late; early++)
            matrix[late * size + early] /= matrix[early * size + late] * working->scale;
        matrix[late * (size + 1)] = 1;
    }
    linalg_mirror(matrix, size);
}

bool working_estimate(Context *ctx, Working *working, const double *weighted, const double *weights) {
    if (working->form == WORKING_EXCHANGEABLE)
        working->alpha = sum_of_products(working->clusters, weighted) /
                         sum_of_products(working->clusters, weights) / working->scale;
    if (working->form == WORKING_UNSTRUCTURED)
        estimate_unstructured(working, weighted, weights);
    return working->form != WORKING_AR1 || ar1_estimate(ctx, working, weighted, weights);
}

double working_between(const Working *working, size_t time, size_t other) {
    if (working->matrix)
        return working->matrix[other * working->clusters->time_count + time];
    if (working->form == WORKING_AR1)
        return ar1_power(working->alpha, abs((int32_t)time - (int32_t)other));
    return time == other ? 1 : working->alpha;
}

bool working_solver(Context *ctx, Arena *arena, const Working *working, WorkingSolver *out) {
    size_t largest = working->clusters->largest;
    *out = (WorkingSolver){working};
    return !working->matrix || (out->space = arena_array(ctx, arena, double, largest *largest));
}

static void note_eigenvalue(WorkingSolver *solver, double value) {
    WorkingHealth health = value > NEGLIGIBLE    ? WORKING_PROPER
                           : value < -NEGLIGIBLE ? WORKING_INDEFINITE
                                                 : WORKING_SINGULAR;
    solver->health = MAX(solver->health, health);
}

/* The mean of a cluster and the departures from it are the eigenvectors. Independence has an alpha of 0. */
static void solve_exchangeable(WorkingSolver *solver, ClusterColumns at) {
    double alpha = solver->working->alpha, rows = (double)at.rows;
    double between = 1 + (rows - 1) * alpha, within = at.rows > 1 ? 1 - alpha : 1;
    note_eigenvalue(solver, between);
    note_eigenvalue(solver, within);
    double per_row = 1 / rows, per_between = 1 / between, per_within = 1 / within;
    for (size_t j = 0; j < at.columns; j++, at.in += at.stride, at.out += at.stride) {
        double mean = 0;
        for (size_t i = 0; i < at.rows; i++)
            mean += at.in[i];
        mean *= per_row;
        for (size_t i = 0; i < at.rows; i++)
            at.out[i] = (at.in[i] - mean) * per_within + mean * per_between;
    }
}

/* The inverse is tridiagonal: each row adds what the one before it does not predict. */
static void solve_ar1(WorkingSolver *solver, const int32_t *times, ClusterColumns at) {
    for (size_t j = 0; j < at.columns; j++)
        at.out[j * at.stride] = at.in[j * at.stride];
    for (size_t i = 1; i < at.rows; i++) {
        double r = ar1_power(solver->working->alpha, times[i] - times[i - 1]), precision = 1 / (1 - r * r);
        note_eigenvalue(solver, 1 - fabs(r));
        for (size_t here = i; here < at.columns * at.stride; here += at.stride) {
            at.out[here] = (at.in[here] - r * at.in[here - 1]) * precision;
            at.out[here - 1] -= r * at.out[here];
        }
    }
}

static double *gather(const WorkingSolver *solver) {
    for (size_t k = 0; k < solver->size; k++)
        for (size_t j = 0; j < solver->size; j++)
            solver->space[k * solver->size + j] =
                working_between(solver->working, (size_t)solver->times[j], (size_t)solver->times[k]);
    return solver->space;
}

static bool invert_by_eigenvalues(Context *ctx, WorkingSolver *solver) {
    size_t size = solver->size;
    mem_auto double *vectors = mem_new(ctx, double, size *(2 * size + 1));
    if (!vectors)
        return false;
    double *divided = vectors + size * size, *values = divided + size * size;
    if (!decompose_symmetric(ctx, gather(solver), size, size, values, vectors))
        return false;
    for (size_t k = 0; k < size; k++) {
        note_eigenvalue(solver, values[k]);
        for (size_t j = 0; j < size; j++)
            divided[k * size + j] = vectors[k * size + j] / values[k];
    }
    linalg_multiply(divided, PLAIN, vectors, TRANSPOSED, size, size, size, solver->space);
    return true;
}

/* Clusters are mostly seen at the same times, so the last inverse is kept. */
static bool invert_at(Context *ctx, WorkingSolver *solver, const int32_t *times, size_t size) {
    if (size == solver->size && memcmp(times, solver->times, size * sizeof *times) == 0)
        return true;
    solver->times = times;
    solver->size = size;
    if (!linalg_invert_positive(gather(solver), size, NULL))
        return invert_by_eigenvalues(ctx, solver);
    for (size_t j = 0; j < size; j++)
        note_eigenvalue(solver, 1 / solver->space[j * (size + 1)]);
    return true;
}

static void multiply(const double *inverse, ClusterColumns at) {
    for (size_t j = 0; j < at.columns; j++, at.in += at.stride, at.out += at.stride)
        for (size_t i = 0; i < at.rows; i++) {
            double sum = 0;
            for (size_t k = 0; k < at.rows; k++)
                sum += inverse[i * at.rows + k] * at.in[k];
            at.out[i] = sum;
        }
}

bool working_solve(Context *ctx, WorkingSolver *solver, const int32_t *times, ClusterColumns at) {
    if (solver->working->form == WORKING_AR1)
        solve_ar1(solver, times, at);
    else if (!solver->working->matrix)
        solve_exchangeable(solver, at);
    else if (invert_at(ctx, solver, times, at.rows))
        multiply(solver->space, at);
    else
        return false;
    return true;
}
