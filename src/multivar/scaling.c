#include "multivar/scaling.h"

#include "multivar/stress.h"
#include "numeric/decompose.h"
#include "numeric/grouped.h"
#include "numeric/krylov.h"
#include "numeric/lbfgs.h"
#include "numeric/linalg.h"
#include "numeric/ziggurat.h"

/* Takes each column's mean off it, and multiplies what is left. */
static void centre_columns(const double *x, size_t rows, size_t columns, double factor, double *out) {
    for (size_t first = 0; first < rows * columns; first += rows) {
        double mean = array_summary(x + first, rows).mean;
        for (size_t k = first; k < first + rows; k++)
            out[k] = (x[k] - mean) * factor;
    }
}

/* By the doubly centred matrix of -d² / 2, which is never formed. */
static bool multiply_centred(Context *ctx, const void *data, const double *x, size_t count, double *out) {
    const Distances *distances = data;
    size_t size = distances->triangle.size;
    mem_auto double *centred = mem_new(ctx, double, size *count);
    if (!centred)
        return false;
    centre_columns(x, size, count, 1, centred);
    if (!triangle_multiply_squares(ctx, distances->triangle, distances_scale(distances), centred, count, out))
        return false;
    centre_columns(out, size, count, -0.5, out);
    return true;
}

bool scaling_classical(Context *ctx, Arena *arena, Scaling *scaling) {
    const Distances *distances = scaling->distances;
    size_t size = distances->triangle.size;
    double *values = scaling->eigenvalues = arena_make(arena, double, scaling->dims), trace;
    if (!(scaling->scores = arena_array(ctx, arena, double, size * scaling->dims)) ||
        !distances_total_squares(ctx, distances, &trace) ||
        !krylov_leading(ctx, (SymmetricMap){size, multiply_centred, distances}, scaling->dims, values,
                        scaling->scores, distances->euclidean ? NULL : &scaling->indefinite))
        return false;
    while (values[scaling->dims - 1] <= 1e-13 * values[0])
        scaling->dims--;
    double unit = 1 / distances_scale(distances);
    for (size_t d = 0; d < scaling->dims; d++) {
        double *axis = scaling->scores + d * size;
        centre_columns(axis, size, 1, sqrt(values[d]) * unit, axis);
        values[d] = values[d] * unit * unit;
    }
    scaling->trace = trace * unit * unit;
    return true;
}

typedef struct {
    const Scaling *classical;
    Ranking ranking;
    size_t dims;
    uint64_t key;
    double *maps; /* for each start, one point after another */
    Minimum *minima;
} Search;

static double *map_of(const Search *search, size_t start) {
    return search->maps + start * search->ranking.size * search->dims;
}

static bool descend(Context *ctx, const Search *search, size_t start, double tolerance) {
    enum { MOST_STEPS = 2000 };
    g_autoptr(Arena) arena = arena_new();
    Stress *stress = stress_new(ctx, arena, &search->ranking, search->dims);
    Descent descent = {
        search->ranking.size * search->dims, stress_evaluate, stress, tolerance, 1e-12, MOST_STEPS};
    return stress && lbfgs_minimise(ctx, descent, map_of(search, start), &search->minima[start]);
}

/* A dimension that the classical map lacks starts small, but not flat, or it would stay so. */
static bool run_start(Context *ctx, void *data, size_t start) {
    const Search *search = data;
    const Scaling *classical = search->classical;
    size_t size = search->ranking.size;
    Random random = random_stream(search->key, start);
    double *point = map_of(search, start), scale = distances_scale(classical->distances);
    for (size_t i = 0; i < size; i++)
        for (size_t d = 0; d < search->dims; d++)
            *point++ = start > 0             ? random_normal(&random)
                       : d < classical->dims ? classical->scores[d * size + i] * scale
                                             : 1e-3 * random_normal(&random);
    return descend(ctx, search, start, 1e-5);
}

static bool turn_to_principal_axes(Context *ctx, const double *points, Scaling *scaling) {
    size_t size = scaling->distances->triangle.size, dims = scaling->dims;
    mem_auto double *columns = mem_new(ctx, double, (size + dims + 1) * dims);
    if (!columns)
        return false;
    double *values = columns + size * dims, squares = 0;
    linalg_transpose(points, dims, size, columns);
    centre_columns(columns, size, dims, 1, columns);
    if (!decompose_singular(ctx, columns, size, dims, values, scaling->scores, values + dims))
        return false;
    for (size_t d = 0; d < dims; d++)
        squares += values[d] * values[d];
    for (size_t d = 0; d < dims; d++)
        for (size_t i = 0; i < size; i++)
            scaling->scores[d * size + i] *= values[d] * sqrt((double)size / squares);
    return true;
}

/* Every start is taken far enough to rank it, and then the best to its very end. */
bool scaling_nonmetric(Context *ctx, Arena *arena, Scaling *scaling, uint64_t key) {
    g_autoptr(Arena) scratch = arena_new();
    size_t size = scaling->distances->triangle.size, starts = scaling->starts, best = 0;
    Scaling classical = {scaling->distances, scaling->dims};
    Search search = {&classical, .dims = scaling->dims, .key = key};
    if (!ranking_new(ctx, scratch, scaling->distances->triangle, &search.ranking) ||
        !(search.maps = arena_array(ctx, scratch, double, starts *size * scaling->dims)) ||
        !(search.minima = arena_array(ctx, scratch, Minimum, starts)) ||
        !scaling_classical(ctx, scratch, &classical) ||
        !parallel_for(ctx, starts, 500 * (double)search.ranking.count * (double)starts, run_start, &search))
        return false;
    for (size_t start = 1; start < starts; start++)
        best = search.minima[start].value < search.minima[best].value ? start : best;
    for (size_t start = 0; start < starts; start++)
        scaling->reached +=
            sqrt(search.minima[start].value) <= 1.001 * sqrt(search.minima[best].value) + 1e-5;
    if (!descend(ctx, &search, best, 1e-10) ||
        !(scaling->scores = arena_array(ctx, arena, double, size * scaling->dims)))
        return false;
    scaling->stress = sqrt(search.minima[best].value);
    scaling->converged = search.minima[best].converged;
    return turn_to_principal_axes(ctx, map_of(&search, best), scaling);
}

static bool nonmetric_pairs(Context *ctx, const Scaling *scaling, double *dissimilarities, double *lengths,
                            double *fits) {
    g_autoptr(Arena) arena = arena_new();
    Triangle triangle = scaling->distances->triangle;
    size_t count = triangle.size * scaling->dims;
    Ranking ranking;
    Stress *stress =
        ranking_new(ctx, arena, triangle, &ranking) ? stress_new(ctx, arena, &ranking, scaling->dims) : NULL;
    double *points = stress ? arena_array(ctx, arena, double, 2 * count) : NULL;
    if (!points)
        return false;
    linalg_transpose(scaling->scores, triangle.size, scaling->dims, points);
    if (!stress_evaluate(ctx, stress, points, &(double){0}, points + count))
        return false;
    for (size_t k = 0, pool = 0; k < ranking.count; k++) {
        pool += k == stress->pools.starts[pool + 1];
        dissimilarities[k] = triangle_at(triangle, stress->pairs[k].i, stress->pairs[k].j);
        lengths[k] = stress->lengths[k];
        fits[k] = pool_mean(&stress->pools, pool);
    }
    return true;
}

bool scaling_pairs(Context *ctx, const Scaling *scaling, double *dissimilarities, double *lengths,
                   double *fits) {
    if (scaling->starts)
        return nonmetric_pairs(ctx, scaling, dissimilarities, lengths, fits);
    Triangle triangle = scaling->distances->triangle;
    double scale = distances_scale(scaling->distances);
    memcpy(dissimilarities, triangle.cells, triangle_cells(triangle.size) * sizeof *triangle.cells);
    for (size_t i = 1; i < triangle.size; i++)
        for (size_t j = 0; j < i; j++) {
            double square = 0;
            for (size_t first = 0; first < scaling->dims * triangle.size; first += triangle.size)
                square += pow((scaling->scores[first + i] - scaling->scores[first + j]) * scale, 2);
            *lengths++ = sqrt(square) / scale;
        }
    return true;
}
