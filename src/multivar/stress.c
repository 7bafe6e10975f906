#include "multivar/stress.h"

#include "base/checkpoint.h"
#include "base/simd.h"
#include "numeric/sort.h"
#include "numeric/tall.h"

enum { LONGEST_SHORT_TIE = 48 };

bool ranking_new(Context *ctx, Arena *arena, Triangle triangle, Ranking *ranking) {
    if (triangle.size > UINT16_MAX)
        return refuse(ctx, "nonmetric scaling takes at most %d rows, and there are %zu; use method=classical",
                      UINT16_MAX, triangle.size);
    size_t count = triangle_cells(triangle.size);
    *ranking = (Ranking){triangle.size, count, .pairs = arena_array(ctx, arena, RowPair, count)};
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    mem_auto RowPair *stored = mem_new(ctx, RowPair, count);
    if (!ranking->pairs || !order || !stored || !sort_order(ctx, triangle.cells, count, order) ||
        !(ranking->ties = arena_array(ctx, arena, Range, count / LONGEST_SHORT_TIE + 1)) ||
        !(ranking->followers = arena_array(ctx, arena, Follower, count)))
        return false;
    for (size_t i = 1, k = 0; i < triangle.size; i++)
        for (size_t j = 0; j < i; j++)
            stored[k++] = (RowPair){(uint16_t)i, (uint16_t)j};
    for (size_t start = 0, end; start < count; start = end) {
        if (!checkpoint(ctx, start, count))
            return false;
        ranking->pairs[start] = stored[order[start]];
        double limit = triangle.cells[order[start]] * (1 + 1e-12); /* equal but for rounding */
        for (end = start + 1; end < count && triangle.cells[order[end]] <= limit; end++)
            ranking->pairs[end] = stored[order[end]];
        if (end - start > LONGEST_SHORT_TIE)
            ranking->ties[ranking->tie_count++] = (Range){start, end};
        else
            for (size_t k = start + 1; k < end; k++)
                ranking->followers[ranking->follower_count++] = (Follower){(uint32_t)start, (uint32_t)k};
    }
    return true;
}

Stress *stress_new(Context *ctx, Arena *arena, const Ranking *ranking, size_t dims) {
    size_t count = ranking->count;
    Stress *stress = arena_make(arena, Stress, 1);
    *stress = (Stress){
        ranking,
        dims,
        arena_array(ctx, arena, RowPair, count),
        arena_array(ctx, arena, double, count),
        {0, arena_array(ctx, arena, uint32_t, count + 1), arena_array(ctx, arena, double, count + 1)}};
    if (!stress->pairs || !stress->lengths || !stress->pools.starts || !stress->pools.sums)
        return NULL;
    memcpy(stress->pairs, ranking->pairs, count * sizeof *stress->pairs);
    return stress;
}

/* Calls a function with `dims` as a constant where it is small, so that its loops unroll. */
#define WITH_DIMS(dims, function, ...)                                                                       \
    ((dims) == 2   ? function(2, __VA_ARGS__)                                                                \
     : (dims) == 3 ? function(3, __VA_ARGS__)                                                                \
                   : function(dims, __VA_ARGS__))

INLINED void square_lengths(size_t dims, const RowPair *pairs, size_t count, const double *points,
                            double *restrict squares) {
    for (size_t k = 0; k < count; k++) {
        const double *a = points + pairs[k].i * dims, *b = points + pairs[k].j * dims;
        double square = (a[0] - b[0]) * (a[0] - b[0]);
        for (size_t d = 1; d < dims; d++)
            square += (a[d] - b[d]) * (a[d] - b[d]);
        squares[k] = square;
    }
}

VECTORISED static void take_roots(double *values, size_t count) {
    for (size_t k = 0; k < count; k++)
        values[k] = sqrt(values[k]);
}

/* A step of insertion sort, which returns how far the pair moved. The order is kept from one map to the next,
 * so it is mostly right already. */
static inline size_t insert(double *lengths, RowPair *pairs, size_t first, size_t own) {
    double length = lengths[own];
    if (lengths[own - 1] <= length)
        return 0;
    RowPair pair = pairs[own];
    size_t place = own;
    for (; place > first && lengths[place - 1] > length; place--) {
        lengths[place] = lengths[place - 1];
        pairs[place] = pairs[place - 1];
    }
    lengths[place] = length;
    pairs[place] = pair;
    return own - place;
}

/* By insertion for as long as that is quick. */
static bool break_tie(Context *ctx, void *data, size_t index) {
    const Stress *stress = data;
    Range tie = stress->ranking->ties[index];
    size_t count = tie.end - tie.start;
    double *lengths = stress->lengths + tie.start;
    RowPair *pairs = stress->pairs + tie.start;
    size_t sorted = 1;
    for (size_t moves = 0; sorted < count && moves < 1024 + 8 * sorted; sorted++)
        moves += insert(lengths, pairs, 0, sorted);
    if (sorted == count)
        return true;
    uint32_t *order = stress->pools.starts + tie.start; /* the pools' space is free until they are found */
    double *old_lengths = memcpy(stress->pools.sums + tie.start, lengths, count * sizeof *lengths);
    mem_auto RowPair *old_pairs = mem_new(ctx, RowPair, count);
    if (!old_pairs || !sort_order(ctx, lengths, count, order))
        return false;
    memcpy(old_pairs, pairs, count * sizeof *pairs);
    for (size_t k = 0; k < count; k++) {
        lengths[k] = old_lengths[order[k]];
        pairs[k] = old_pairs[order[k]];
    }
    return true;
}

/* Each length's excess over the fit, and the same as a share of it. */
VECTORISED static void find_excess(const double *lengths, size_t count, double *excess, double *shares) {
    for (size_t k = 0; k < count; k++) {
        excess[k] = lengths[k] - excess[k];
        shares[k] = lengths[k] > 0 ? excess[k] / lengths[k] : 0;
    }
}

INLINED void add_pulls(size_t dims, const RowPair *pairs, size_t count, const double *shares,
                       const double *restrict points, double *restrict pulls) {
    for (size_t k = 0; k < count; k++) {
        size_t a = pairs[k].i * dims, b = pairs[k].j * dims;
        for (size_t d = 0; d < dims; d++)
            pulls[a + d] += shares[k] * (points[a + d] - points[b + d]);
        for (size_t d = 0; d < dims; d++)
            pulls[b + d] -= shares[k] * (points[a + d] - points[b + d]);
    }
}

/* Returns Σ (length - fit)², and gives half its gradient. */
static double find_misfit(const Stress *stress, const double *points, double *pulls) {
    enum { BLOCK = 512 };
    const Pools *pools = &stress->pools;
    double misfit = 0, excess[BLOCK], shares[BLOCK];
    memset(pulls, 0, stress->ranking->size * stress->dims * sizeof *pulls);
    for (size_t start = 0, pool = 0; start < stress->ranking->count; start += BLOCK) {
        size_t count = MIN(BLOCK, stress->ranking->count - start);
        for (size_t k = 0; k < count; pool += pools->starts[pool + 1] == start + k) {
            double mean = pool_mean(pools, pool);
            for (size_t end = MIN(pools->starts[pool + 1] - start, count); k < end; k++)
                excess[k] = mean;
        }
        find_excess(stress->lengths + start, count, excess, shares);
        misfit += shifted_dot(excess, 0, excess, count);
        WITH_DIMS(stress->dims, add_pulls, stress->pairs + start, count, shares, points, pulls);
    }
    return misfit;
}

bool stress_evaluate(Context *ctx, void *data, const double *points, double *value, double *gradient) {
    Stress *stress = data;
    const Ranking *ranking = stress->ranking;
    size_t size = ranking->size, dims = stress->dims;
    WITH_DIMS(dims, square_lengths, stress->pairs, ranking->count, points, stress->lengths);
    take_roots(stress->lengths, ranking->count);
    for (size_t k = 0; k < ranking->follower_count; k++)
        insert(stress->lengths, stress->pairs, ranking->followers[k].first, ranking->followers[k].own);
    if (!context_continue(ctx) ||
        !parallel_for(ctx, ranking->tie_count, (double)ranking->count, break_tie, stress))
        return false;
    isotonic_pool(stress->lengths, ranking->count, &stress->pools);
    if (!context_continue(ctx))
        return false;
    double total = shifted_dot(stress->lengths, 0, stress->lengths, ranking->count);
    *value = find_misfit(stress, points, gradient) / total;
    for (size_t d = 0; d < dims; d++) {
        double sum = 0;
        for (size_t k = d; k < size * dims; k += dims)
            sum += points[k];
        for (size_t k = d; k < size * dims; k += dims)
            gradient[k] = 2 * (gradient[k] - *value * ((double)size * points[k] - sum)) / total;
    }
    return true;
}
