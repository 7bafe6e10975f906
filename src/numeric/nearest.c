#include "numeric/nearest.h"

#include "base/simd.h"
#include "numeric/sort.h"

#include <math.h>

enum { LEAF_ROWS = 128 };

/* Node k has the children 2k and 2k + 1, and the last `leaves` nodes hold the rows. */
typedef struct {
    Variables x;
    const double *scales;
    size_t leaves;
    uint32_t *order, *firsts; /* the rows, leaf by leaf; and the lowest in each node */
    Range *ranges;
    double *boxes;  /* for each node, the columns' lows and then their highs */
    double *values; /* for each leaf, LEAF_ROWS of each column, padded with its last row */
    uint32_t *nearest;
} Tree;

typedef struct {
    size_t count;
    uint32_t *columns;
    double *values;
    double least;
    uint32_t row;
} Query;

/* Returns the column in which the box is widest. */
static size_t measure_box(const Tree *tree, size_t node) {
    size_t size = tree->x.count, widest = 0;
    double *lows = tree->boxes + 2 * node * size, *highs = lows + size;
    Range range = tree->ranges[node];
    for (size_t j = 0; j < size; j++) {
        lows[j] = highs[j] = tree->x.columns[j][tree->order[range.start]];
        for (size_t i = range.start; i < range.end; i++) {
            lows[j] = MIN(lows[j], tree->x.columns[j][tree->order[i]]);
            highs[j] = MAX(highs[j], tree->x.columns[j][tree->order[i]]);
        }
        if ((highs[j] - lows[j]) * tree->scales[j] > (highs[widest] - lows[widest]) * tree->scales[widest])
            widest = j;
    }
    tree->firsts[node] = UINT32_MAX;
    for (size_t i = range.start; i < range.end; i++)
        tree->firsts[node] = MIN(tree->firsts[node], tree->order[i]);
    return widest;
}

static bool split(Context *ctx, const Tree *tree, size_t node, const double *column) {
    Range range = tree->ranges[node];
    size_t count = range.end - range.start;
    mem_auto double *keys = mem_new(ctx, double, count);
    mem_auto uint32_t *sorted = keys ? mem_new(ctx, uint32_t, count) : NULL;
    for (size_t i = 0; sorted && i < count; i++)
        keys[i] = column[tree->order[range.start + i]];
    if (!sorted || !sort_order(ctx, keys, count, sorted))
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = tree->order[range.start + sorted[i]];
    memcpy(tree->order + range.start, sorted, count * sizeof *sorted);
    tree->ranges[2 * node] = (Range){range.start, range.start + count / 2};
    tree->ranges[2 * node + 1] = (Range){range.start + count / 2, range.end};
    return context_continue(ctx);
}

static void pack_leaf(const Tree *tree, size_t node) {
    Range range = tree->ranges[node];
    double *values = tree->values + (node - tree->leaves) * tree->x.count * LEAF_ROWS;
    for (size_t j = 0; j < tree->x.count; j++)
        for (size_t i = 0; i < LEAF_ROWS; i++)
            *values++ = tree->x.columns[j][tree->order[MIN(range.start + i, range.end - 1)]];
}

/* Summed in the order that a leaf uses, so that rounding cannot take it above the distance of a row. */
static double box_distance(const Tree *tree, const Query *query, size_t node) {
    const double *lows = tree->boxes + 2 * node * tree->x.count, *highs = lows + tree->x.count;
    double sum = 0;
    for (size_t k = 0; k < query->count; k++) {
        size_t j = query->columns[k];
        double value = query->values[k], inside = MIN(value, highs[j]);
        double gap = (MAX(inside, lows[j]) - value) * tree->scales[j];
        sum += gap * gap;
    }
    return sum;
}

VECTORISED static void search_leaf(const Tree *tree, Query *query, size_t node) {
    const double *values = tree->values + (node - tree->leaves) * tree->x.count * LEAF_ROWS;
    double sums[LEAF_ROWS] = {0}, least = query->least;
    for (size_t k = 0; k < query->count; k++) {
        const double *column = values + (size_t)query->columns[k] * LEAF_ROWS;
        double value = query->values[k], scale = tree->scales[query->columns[k]];
        for (size_t i = 0; i < LEAF_ROWS; i++)
            sums[i] += ((column[i] - value) * scale) * ((column[i] - value) * scale);
    }
    int64_t hits = 0;
    for (size_t i = 0; i < LEAF_ROWS; i++)
        hits |= sums[i] <= least ? 1 : 0;
    Range range = tree->ranges[node];
    for (size_t i = 0; hits && i < range.end - range.start; i++) {
        uint32_t row = tree->order[range.start + i];
        if (sums[i] < query->least || (sums[i] == query->least && row < query->row)) {
            query->least = sums[i];
            query->row = row;
        }
    }
}

static void search(const Tree *tree, Query *query, size_t node) {
    if (node >= tree->leaves) {
        search_leaf(tree, query, node);
        return;
    }
    double bounds[] = {box_distance(tree, query, 2 * node), box_distance(tree, query, 2 * node + 1)};
    for (size_t turn = 0, side = bounds[1] < bounds[0]; turn < 2; turn++, side ^= 1)
        if (bounds[side] < query->least ||
            (bounds[side] == query->least && tree->firsts[2 * node + side] < query->row))
            search(tree, query, 2 * node + side);
}

static bool search_stripe(Context *ctx, void *data, size_t stripe) {
    const Tree *tree = data;
    Variables x = tree->x;
    mem_auto uint32_t *columns = mem_new(ctx, uint32_t, x.count);
    mem_auto double *values = columns ? mem_new(ctx, double, x.count) : NULL;
    for (size_t row = x.rows * stripe / MOST_STRIPES; values && row < x.rows * (stripe + 1) / MOST_STRIPES;
         row++) {
        Query query = {0, columns, values, INFINITY, tree->firsts[1]};
        for (size_t j = 0; j < x.count; j++) {
            columns[query.count] = (uint32_t)j;
            values[query.count] = x.columns[j][row];
            query.count += !isnan(x.columns[j][row]);
        }
        if (query.count < x.count)
            search(tree, &query, 1);
        tree->nearest[row] = query.count < x.count ? query.row : (uint32_t)row;
        if (!context_continue(ctx))
            return false;
    }
    return values;
}

bool nearest_complete(Context *ctx, Variables x, const double *scales, Pattern complete, uint32_t *nearest) {
    g_autoptr(Arena) arena = arena_new();
    Tree tree = {x, scales, 1};
    tree.nearest = nearest;
    while (tree.leaves * LEAF_ROWS < complete.count)
        tree.leaves *= 2;
    size_t nodes = 2 * tree.leaves;
    if (!(tree.order = arena_array(ctx, arena, uint32_t, complete.count + nodes)) ||
        !(tree.ranges = arena_array(ctx, arena, Range, nodes)) ||
        !(tree.boxes = arena_array(ctx, arena, double, (2 * nodes + tree.leaves * LEAF_ROWS) * x.count)))
        return false;
    tree.firsts = tree.order + complete.count;
    tree.values = tree.boxes + 2 * nodes * x.count;
    memcpy(tree.order, complete.rows, complete.count * sizeof *tree.order);
    tree.ranges[1] = (Range){0, complete.count};
    for (size_t node = 1; node < nodes; node++) {
        size_t widest = measure_box(&tree, node);
        if (node >= tree.leaves)
            pack_leaf(&tree, node);
        else if (!split(ctx, &tree, node, x.columns[widest]))
            return false;
    }
    return parallel_for(ctx, MOST_STRIPES, 200.0 * (double)((x.rows - complete.count) * x.count),
                        search_stripe, &tree);
}
