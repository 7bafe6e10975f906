#include "numeric/nearest.h"

#include "base/simd.h"
#include "numeric/sort.h"

#include <float.h>
#include <math.h>

enum { LEAF_ROWS = 256, SAMPLED_ROWS = 128, QUERIES_IN_A_TASK = 1024, FLOAT_LANES = 16 };

/* Left to itself, the compiler jams the loops over columns and rows together, and then vectorises neither. */
typedef float Floats __attribute__((vector_size(FLOAT_LANES * sizeof(float)), aligned(sizeof(float))));

/* Node k has the children 2k and 2k + 1, and the last `leaves` nodes hold the rows. */
typedef struct {
    Variables x;
    const double *scales;
    uint32_t origin; /* a complete row */
    size_t leaves;
    uint32_t *order, *firsts; /* the rows, leaf by leaf and rising in each; and the lowest in each node */
    Range *ranges;
    double *boxes;   /* for each node, the columns' lows and then their highs */
    float *sketches; /* for each leaf, LEAF_ROWS of each column, padded with its last row */
    size_t level;    /* the first node of the level being built */
} Tree;

typedef struct {
    size_t count;
    uint32_t *columns;
    double *values;
    float *sketch;
    double blur; /* the most by which sketches can lengthen a short distance from it */
    double least;
    uint32_t row;
} Query;

/* Single precision halves the time that it takes to rule a row out. */
static float sketch_of(const Tree *tree, size_t column, size_t row) {
    const double *x = tree->x.columns[column];
    return (float)((x[row] - x[tree->origin]) * tree->scales[column]);
}

static double *lows_of(const Tree *tree, size_t node) {
    return tree->boxes + 2 * node * tree->x.count;
}

/* Over every `step`th of the node's rows. Returns the column in which the box is widest. */
static size_t measure_box(const Tree *tree, size_t node, size_t step) {
    size_t size = tree->x.count, widest = 0;
    double *lows = lows_of(tree, node), *highs = lows + size;
    Range range = tree->ranges[node];
    for (size_t j = 0; j < size; j++) {
        lows[j] = highs[j] = tree->x.columns[j][tree->order[range.start]];
        for (size_t i = range.start; i < range.end; i += step) {
            lows[j] = MIN(lows[j], tree->x.columns[j][tree->order[i]]);
            highs[j] = MAX(highs[j], tree->x.columns[j][tree->order[i]]);
        }
        if ((highs[j] - lows[j]) * tree->scales[j] > (highs[widest] - lows[widest]) * tree->scales[widest])
            widest = j;
    }
    return widest;
}

/* At the median. Of the rows that equal it, the first go to the first child. */
static bool split(Context *ctx, const Tree *tree, size_t node) {
    Range range = tree->ranges[node];
    size_t count = range.end - range.start, half = count / 2;
    const double *column = tree->x.columns[measure_box(tree, node, 1 + count / SAMPLED_ROWS)];
    uint32_t *rows = tree->order + range.start;
    mem_auto double *keys = mem_new(ctx, double, 2 * count);
    mem_auto uint32_t *later = keys ? mem_new(ctx, uint32_t, count) : NULL;
    if (!later)
        return false;
    double *selected = keys + count;
    for (size_t i = 0; i < count; i++)
        selected[i] = keys[i] = column[rows[i]];
    sort_select(selected, count, half);
    size_t ties = 0, kept = 0;
    for (size_t i = 0; i < half; i++)
        ties += selected[i] == selected[half];
    for (size_t i = 0; i < count; i++) {
        bool tied = keys[i] == selected[half] && ties > 0;
        later[i - kept] = rows[kept] = rows[i];
        kept += tied || keys[i] < selected[half];
        ties -= tied;
    }
    memcpy(rows + half, later, (count - half) * sizeof *rows);
    tree->ranges[2 * node] = (Range){range.start, range.start + half};
    tree->ranges[2 * node + 1] = (Range){range.start + half, range.end};
    return true;
}

static bool build_node(Context *ctx, void *data, size_t index) {
    const Tree *tree = data;
    size_t node = tree->level + index;
    Range range = tree->ranges[node];
    tree->firsts[node] = tree->order[range.start];
    if (node < tree->leaves)
        return split(ctx, tree, node);
    measure_box(tree, node, 1);
    float *sketches = tree->sketches + index * tree->x.count * LEAF_ROWS;
    for (size_t j = 0; j < tree->x.count; j++)
        for (size_t i = 0; i < LEAF_ROWS; i++)
            *sketches++ = sketch_of(tree, j, tree->order[MIN(range.start + i, range.end - 1)]);
    return true;
}

static bool build(Context *ctx, Arena *arena, Pattern complete, Tree *tree) {
    size_t size = tree->x.count;
    while (tree->leaves * LEAF_ROWS < complete.count)
        tree->leaves *= 2;
    size_t nodes = 2 * tree->leaves;
    if (!(tree->order = arena_array(ctx, arena, uint32_t, complete.count + nodes)) ||
        !(tree->ranges = arena_array(ctx, arena, Range, nodes)) ||
        !(tree->boxes = arena_array(ctx, arena, double, 2 * nodes * size)) ||
        !(tree->sketches = arena_array(ctx, arena, float, tree->leaves *LEAF_ROWS *size)))
        return false;
    tree->firsts = tree->order + complete.count;
    memcpy(tree->order, complete.rows, complete.count * sizeof *tree->order);
    tree->ranges[1] = (Range){0, complete.count};
    for (tree->level = 1; tree->level < nodes; tree->level *= 2)
        if (!parallel_for(ctx, tree->level, 20.0 * (double)complete.count, build_node, tree))
            return false;
    for (size_t node = tree->leaves; --node > 0;) {
        const double *first = lows_of(tree, 2 * node), *second = lows_of(tree, 2 * node + 1);
        for (size_t j = 0; j < 2 * size; j++)
            lows_of(tree, node)[j] = j < size ? MIN(first[j], second[j]) : MAX(first[j], second[j]);
    }
    return true;
}

/* Summed in the order that a row's is, so that rounding cannot take it above the distance of a row. */
static double box_distance(const Tree *tree, const Query *query, size_t node) {
    const double *lows = lows_of(tree, node), *highs = lows + tree->x.count;
    double sum = 0;
    for (size_t k = 0; k < query->count; k++) {
        size_t j = query->columns[k];
        double value = query->values[k], inside = MIN(value, highs[j]);
        double gap = (MAX(inside, lows[j]) - value) * tree->scales[j];
        sum += gap * gap;
    }
    return sum;
}

static bool improves(const Query *query, double distance, uint32_t row) {
    return distance < query->least || (distance == query->least && row < query->row);
}

static void try_row(const Tree *tree, Query *query, uint32_t row) {
    double sum = 0;
    for (size_t k = 0; k < query->count && improves(query, sum, row); k++) {
        size_t j = query->columns[k];
        double gap = (tree->x.columns[j][row] - query->values[k]) * tree->scales[j];
        sum += gap * gap;
    }
    if (improves(query, sum, row)) {
        query->least = sum;
        query->row = row;
    }
}

/* A row whose sketch is further than this cannot be the nearest. */
static float reach_of(const Query *query) {
    double reach = sqrt(query->least) + query->blur;
    return (float)(reach * reach * (1 + FLT_EPSILON * (double)(query->count + 8)));
}

VECTORISED static void search_leaf(const Tree *tree, Query *query, size_t node) {
    const float *sketches = tree->sketches + (node - tree->leaves) * tree->x.count * LEAF_ROWS;
    union {
        Floats vectors[LEAF_ROWS / FLOAT_LANES];
        float each[LEAF_ROWS];
    } squares = {0};
    for (size_t k = 0; k < query->count; k++) {
        const Floats *column = (const Floats *)(sketches + (size_t)query->columns[k] * LEAF_ROWS);
        for (size_t i = 0; i < LEAF_ROWS / FLOAT_LANES; i++)
            squares.vectors[i] += (column[i] - query->sketch[k]) * (column[i] - query->sketch[k]);
    }
    const float *sums = squares.each;
    float reach = reach_of(query);
    int hits = 0;
#pragma omp simd reduction(| : hits)
    for (size_t i = 0; i < LEAF_ROWS; i++)
        hits |= sums[i] > reach ? 0 : 1;
    Range range = tree->ranges[node];
    for (size_t i = 0; hits && i < range.end - range.start; i++)
        if (!(sums[i] > reach)) {
            try_row(tree, query, tree->order[range.start + i]);
            reach = reach_of(query);
        }
}

static void search(const Tree *tree, Query *query, size_t node) {
    if (node >= tree->leaves) {
        search_leaf(tree, query, node);
        return;
    }
    double bounds[] = {box_distance(tree, query, 2 * node), box_distance(tree, query, 2 * node + 1)};
    for (size_t turn = 0, side = bounds[1] < bounds[0]; turn < 2; turn++, side ^= 1)
        if (improves(query, bounds[side], tree->firsts[2 * node + side]))
            search(tree, query, 2 * node + side);
}

/* Rows that lack the same column, and lie near one leaf, are searched in turn: they visit the same leaves,
 * which are then in the cache. */
typedef struct {
    const Tree *tree;
    size_t count;
    uint32_t *rows;
    double *homes;
    uint32_t *turns; /* NULL while the homes are being found */
    uint32_t *nearest;
} Queries;

static void pose(const Tree *tree, size_t row, Query *query) {
    *query = (Query){0, query->columns, query->values, query->sketch, FLT_EPSILON, INFINITY, tree->origin};
    for (size_t j = 0; j < tree->x.count; j++)
        if (!isnan(tree->x.columns[j][row])) {
            query->columns[query->count] = (uint32_t)j;
            query->values[query->count] = tree->x.columns[j][row];
            query->blur += fabsf(query->sketch[query->count++] = sketch_of(tree, j, row));
        }
    query->blur *= 2 * FLT_EPSILON;
}

static double home_of(const Tree *tree, const Query *query) {
    size_t node = 1, gap = 0;
    while (node < tree->leaves)
        node = 2 * node + (box_distance(tree, query, 2 * node + 1) < box_distance(tree, query, 2 * node));
    while (gap < query->count && query->columns[gap] == gap)
        gap++;
    return (double)(gap * tree->leaves + node);
}

static bool take_queries(Context *ctx, void *data, size_t task) {
    const Queries *all = data;
    size_t size = all->tree->x.count, end = MIN((task + 1) * QUERIES_IN_A_TASK, all->count);
    g_autoptr(Arena) arena = arena_new();
    Query query = {0, arena_make(arena, uint32_t, size), arena_make(arena, double, size),
                   arena_make(arena, float, size)};
    for (size_t i = task * QUERIES_IN_A_TASK; i < end; i++) {
        uint32_t row = all->rows[all->turns ? all->turns[i] : i];
        pose(all->tree, row, &query);
        if (all->turns) {
            search(all->tree, &query, 1);
            all->nearest[row] = query.row;
        } else {
            all->homes[i] = home_of(all->tree, &query);
        }
        if (!context_continue(ctx))
            return false;
    }
    return true;
}

bool nearest_complete(Context *ctx, Variables x, const double *scales, Pattern complete, uint32_t *nearest) {
    g_autoptr(Arena) arena = arena_new();
    Tree tree = {x, scales, complete.rows[0], 1};
    Queries all = {&tree, x.rows - complete.count, .nearest = nearest};
    if (!build(ctx, arena, complete, &tree) ||
        !(all.rows = arena_array(ctx, arena, uint32_t, 2 * all.count)) ||
        !(all.homes = arena_array(ctx, arena, double, all.count)))
        return false;
    for (uint32_t row = 0, passed = 0; row < x.rows; row++)
        if (passed < complete.count && complete.rows[passed] == row)
            nearest[complete.rows[passed++]] = row;
        else
            all.rows[row - passed] = row;
    size_t tasks = (all.count + QUERIES_IN_A_TASK - 1) / QUERIES_IN_A_TASK;
    double work = 200.0 * (double)(all.count * x.count);
    if (!parallel_for(ctx, tasks, work / 10, take_queries, &all))
        return false;
    all.turns = all.rows + all.count;
    return sort_order(ctx, all.homes, all.count, all.turns) &&
           parallel_for(ctx, tasks, work, take_queries, &all);
}
