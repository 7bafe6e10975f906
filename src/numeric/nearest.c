#include "numeric/nearest.h"

#include "base/simd.h"
#include "numeric/sort.h"

#include <float.h>
#include <math.h>

enum { FAN = 16, MOST_TIERS = 9, SAMPLED_ROWS = 64, QUERIES_IN_A_TASK = 1024 };

/* One value for each of a box's parts. */
typedef float Floats __attribute__((vector_size(FAN * sizeof(float)), aligned(sizeof(float))));
typedef int32_t Flags __attribute__((vector_size(FAN * sizeof(int32_t))));

/* The lowest tier is the rows. Box k of any other holds the FAN parts from k × FAN in the tier below. */
typedef struct {
    size_t count;
    Floats *lows, *highs; /* sketches: for each FAN boxes, a vector for each column */
    double *boxes;        /* for each box, the columns' lows and then their highs */
    uint32_t *firsts;     /* the lowest row in each; in the lowest tier, the rows themselves */
} Tier;

typedef struct {
    Variables x;
    const double *scales;
    double *centres; /* of the sketches: medians, which no far value draws away from the rest */
    double *askers;  /* how many queries have each column */
    Tier tiers[MOST_TIERS];
    size_t top;  /* the tier that has one box */
    size_t span; /* the rows in each of the runs being split */
} Tree;

typedef struct {
    size_t count;
    uint32_t *columns;
    double *values;
    float *sketch;
    double blur; /* the most by which sketches can lengthen a short distance from it */
    double least;
    uint32_t row;
    float reach; /* nothing whose sketch is further than this can be the nearest */
    float doubt; /* a box from here on may only tie with the nearest so far, which sketches cannot tell */
} Query;

/* In single precision, one instruction serves all of a box's parts. */
static float sketch_of(const Tree *tree, size_t column, double value) {
    return (float)((value - tree->centres[column]) * tree->scales[column]);
}

/* Judged on a sample of the rows. A cut helps only the queries that have its column. */
static const double *widest_column(const Tree *tree, const uint32_t *rows, size_t count) {
    size_t widest = 0;
    double most = 0;
    for (size_t j = 0; j < tree->x.count; j++) {
        const double *x = tree->x.columns[j];
        double sum = 0, squares = 0, sampled = 0;
        for (size_t i = 0; i < count; i += 1 + count / SAMPLED_ROWS, sampled++) {
            double gap = (x[rows[i]] - x[rows[0]]) * tree->scales[j];
            sum += gap;
            squares += gap * gap;
        }
        double width = (squares - sum * sum / sampled) * tree->askers[j];
        if (width > most) {
            most = width;
            widest = j;
        }
    }
    return tree->x.columns[widest];
}

/* Puts the rows that are lowest in the widest column in the first half of a run. They keep their order, and
 * of those that tie at the cut, the first go first. */
static bool split(Context *ctx, void *data, size_t run) {
    const Tree *tree = data;
    size_t count = MIN(tree->span, tree->tiers->count - run * tree->span), half = tree->span / 2;
    if (count <= half)
        return true;
    uint32_t *rows = tree->tiers->firsts + run * tree->span;
    const double *column = widest_column(tree, rows, count);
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
    return true;
}

static size_t runs_in(size_t count, size_t length) {
    return (count + length - 1) / length;
}

/* The low (side 0) or the high (side 1) of a box. */
static double edge_of(const Tree *tree, const Tier *tier, size_t box, size_t side, size_t column) {
    return tier->boxes ? tier->boxes[(2 * box + side) * tree->x.count + column]
                       : tree->x.columns[column][tier->firsts[box]];
}

/* Sketches a box's parts, repeating the last where they are too few, and measures the box itself. */
static void enclose(const Tree *tree, const Tier *tier, size_t box) {
    const Tier *below = tier - 1;
    size_t size = tree->x.count;
    double *lows = tier->boxes + 2 * box * size, *highs = lows + size;
    for (size_t i = 0; i < FAN; i++) {
        size_t part = MIN(box * FAN + i, below->count - 1);
        tier->firsts[box] = MIN(i ? tier->firsts[box] : UINT32_MAX, below->firsts[part]);
        for (size_t j = 0; j < size; j++) {
            double low = edge_of(tree, below, part, 0, j), high = edge_of(tree, below, part, 1, j);
            lows[j] = i ? MIN(lows[j], low) : low;
            highs[j] = i ? MAX(highs[j], high) : high;
            below->lows[box * size + j][i] = sketch_of(tree, j, low);
            below->highs[box * size + j][i] = sketch_of(tree, j, high);
        }
    }
}

static bool add_tier(Context *ctx, Arena *arena, Tree *tree) {
    Tier *below = &tree->tiers[tree->top++], *tier = below + 1;
    tier->count = runs_in(below->count, FAN);
    size_t cells = tier->count * tree->x.count;
    if (!(below->lows = arena_array(ctx, arena, Floats, cells)) ||
        !(below->highs = below->boxes ? arena_array(ctx, arena, Floats, cells) : below->lows) ||
        !(tier->boxes = arena_array(ctx, arena, double, 2 * cells)) ||
        !(tier->firsts = arena_array(ctx, arena, uint32_t, tier->count)))
        return false;
    for (size_t box = 0; box < tier->count; box++) {
        if (!context_continue(ctx))
            return false;
        enclose(tree, tier, box);
    }
    return true;
}

static void survey_columns(Arena *arena, Pattern complete, Tree *tree) {
    tree->centres = arena_make(arena, double, tree->x.count);
    tree->askers = arena_make(arena, double, tree->x.count);
    for (size_t j = 0; j < tree->x.count; j++) {
        const double *x = tree->x.columns[j];
        double sample[SAMPLED_ROWS];
        size_t sampled = 0, present = 0;
        for (size_t i = 0; i < complete.count; i += 1 + complete.count / SAMPLED_ROWS)
            sample[sampled++] = x[complete.rows[i]];
        sort_select(sample, sampled, sampled / 2);
        tree->centres[j] = sample[sampled / 2];
        for (size_t row = 0; row < tree->x.rows; row++)
            present += !isnan(x[row]);
        tree->askers[j] = (double)(present - complete.count);
    }
}

static bool build(Context *ctx, Arena *arena, Pattern complete, Tree *tree) {
    survey_columns(arena, complete, tree);
    size_t count = complete.count;
    tree->tiers[0] = (Tier){count, .firsts = arena_array(ctx, arena, uint32_t, count)};
    if (!tree->tiers->firsts)
        return false;
    memcpy(tree->tiers->firsts, complete.rows, count * sizeof *complete.rows);
    for (tree->span = (size_t)1 << g_bit_storage(count); tree->span > FAN; tree->span /= 2)
        if (!parallel_for(ctx, runs_in(count, tree->span), 20.0 * (double)count, split, tree))
            return false;
    while (tree->top == 0 || tree->tiers[tree->top].count > 1)
        if (!add_tier(ctx, arena, tree))
            return false;
    return true;
}

/* Summed in the order that a row's is, so that rounding cannot take it above the distance of a row. */
static double box_distance(const Tree *tree, const Query *query, const Tier *tier, size_t box) {
    double sum = 0;
    for (size_t k = 0; k < query->count; k++) {
        size_t j = query->columns[k];
        double value = query->values[k], inside = MIN(value, edge_of(tree, tier, box, 1, j));
        double gap = (MAX(inside, edge_of(tree, tier, box, 0, j)) - value) * tree->scales[j];
        sum += gap * gap;
    }
    return sum;
}

static bool improves(const Query *query, double distance, uint32_t row) {
    return distance < query->least || (distance == query->least && row < query->row);
}

static void try_row(const Tree *tree, Query *query, size_t place) {
    double distance = box_distance(tree, query, tree->tiers, place);
    if (!improves(query, distance, tree->tiers->firsts[place]))
        return;
    query->least = distance;
    query->row = tree->tiers->firsts[place];
    double reach = sqrt(distance) + query->blur, doubt = fmax(sqrt(distance) - query->blur, 0);
    double rounding = FLT_EPSILON * (double)(query->count + 8);
    query->reach = (float)(reach * reach * (1 + rounding));
    query->doubt = (float)(doubt * doubt * (1 - rounding));
}

/* Gives the sketched distances of a box's parts, and returns a bit for each part that is within reach. */
VECTORISED static unsigned measure_parts(const Tree *tree, const Query *query, const Tier *tier, size_t box,
                                         float *distances) {
    const Tier *below = tier - 1;
    const Floats *lows = below->lows + box * tree->x.count, *highs = below->highs + box * tree->x.count;
    Floats sums = {0};
    for (size_t k = 0; lows == highs && k < query->count; k++) {
        Floats gaps = lows[query->columns[k]] - query->sketch[k];
        sums += gaps * gaps;
    }
    for (size_t k = 0; lows != highs && k < query->count; k++) {
        Flags under = (Flags)(lows[query->columns[k]] - query->sketch[k]);
        Flags over = (Flags)(query->sketch[k] - highs[query->columns[k]]);
        Floats gaps = (Floats)((under & ~(under >> 31)) | (over & ~(over >> 31))); /* whichever is positive */
        sums += gaps * gaps;
    }
    memcpy(distances, &sums, sizeof sums);
    unsigned near = 0;
#pragma omp simd reduction(| : near)
    for (unsigned i = 0; i < FAN; i++)
        near |= (unsigned)!(distances[i] > query->reach) << i;
    return near & ((1U << MIN(FAN, below->count - box * FAN)) - 1);
}

static unsigned nearest_part(const float *distances, unsigned parts) {
    unsigned nearest = (unsigned)__builtin_ctz(parts);
    for (; parts; parts &= parts - 1)
        nearest =
            distances[__builtin_ctz(parts)] < distances[nearest] ? (unsigned)__builtin_ctz(parts) : nearest;
    return nearest;
}

static void search(const Tree *tree, Query *query, const Tier *tier, size_t box) {
    const Tier *below = tier - 1;
    float distances[FAN];
    for (unsigned parts = measure_parts(tree, query, tier, box, distances), i; parts; parts ^= 1U << i) {
        /* The smallest boxes cost less to search than to put in order. */
        i = tier > tree->tiers + 2 || isinf(query->reach) ? nearest_part(distances, parts)
                                                          : (unsigned)__builtin_ctz(parts);
        size_t part = box * FAN + i;
        if (distances[i] > query->reach)
            continue;
        if (below == tree->tiers)
            try_row(tree, query, part);
        else if (distances[i] < query->doubt ||
                 improves(query, box_distance(tree, query, below, part), below->firsts[part]))
            search(tree, query, below, part);
    }
}

/* Rows that lack the same column, and lie near one box, are searched in turn: they visit the same boxes,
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
    *query = (Query){0,
                     query->columns,
                     query->values,
                     query->sketch,
                     FLT_EPSILON,
                     INFINITY,
                     tree->tiers[tree->top].firsts[0],
                     INFINITY,
                     INFINITY};
    for (size_t j = 0; j < tree->x.count; j++)
        if (!isnan(tree->x.columns[j][row])) {
            query->columns[query->count] = (uint32_t)j;
            query->values[query->count] = tree->x.columns[j][row];
            query->blur += fabsf(query->sketch[query->count++] = sketch_of(tree, j, tree->x.columns[j][row]));
        }
    query->blur *= 2 * FLT_EPSILON;
}

static double home_of(const Tree *tree, const Query *query) {
    size_t box = 0, gap = 0;
    for (const Tier *tier = tree->tiers + tree->top; tier > tree->tiers + 1; tier--) {
        float distances[FAN];
        unsigned parts = measure_parts(tree, query, tier, box, distances);
        box = box * FAN + nearest_part(distances, parts);
    }
    while (gap < query->count && query->columns[gap] == gap)
        gap++;
    return (double)(gap * tree->tiers[1].count + box);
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
            search(all->tree, &query, all->tree->tiers + all->tree->top, 0);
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
    Tree tree = {x, scales};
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
