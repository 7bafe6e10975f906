/* The network algorithm (Mehta and Patel 1983). A table is built a column at a time. A node is what is left
 * of the row totals, in any order, and an arc is one way to fill the next column. A table is the less likely
 * the larger its cost, the sum of log(cell!). Bounds on the cost still to come settle most part-built tables
 * early; only the others go on to the next node, where those of equal cost are merged. */
#include "numeric/fisher.h"

#include "base/parallel.h"
#include "numeric/distributions.h"
#include "numeric/hypergeometric.h"
#include "numeric/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_LEFT = 32, MOST_NODES = 500000 };
/* What may be spent: some seconds in all, and some hundred megabytes. A node's paths are sorted at once. */
static const double MOST_ARCS = 4e7, MOST_LAST_ARCS = 3e8, MOST_INFLOWS = 6e6;
static const double MOST_PATHS = 1e8, MOST_NODE_PATHS = 5e6, MOST_MERGED_PATHS = 2e7;
static const double SAME_COST = 1e-10;

typedef struct {
    int count;
    int left[MOST_ROWS_LEFT]; /* falling */
} Totals;

/* Part-built tables, in rising order of cost. */
typedef struct {
    double *costs;
    double *chances;
    double *beyond; /* the chance of this one and all that cost more; it has one more place, for 0 */
    size_t count;
} Paths;

/* A run of a parent's paths that an arc leaves unsettled. */
typedef struct Inflow {
    const struct Inflow *next;
    const double *costs, *chances;
    size_t count;
    double cost, chance; /* of the arc */
} Inflow;

typedef struct {
    Totals totals;
    double least, most; /* bounds on the cost to come */
    const Inflow *inflows;
    Paths paths;
    double settled; /* the chance of the tables found here to count */
} NetworkNode;

typedef struct {
    Arena *arena;
    GHashTable *index;  /* of all the nodes reached, by their totals */
    NetworkNode **open; /* those with paths */
    size_t open_count;
    double path_count, inflow_count;
    atomic_size_t merged_count;
} Stage;

typedef struct {
    LogFactorials factorials;
    const double *columns; /* the totals of those still to be filled, rising */
    size_t column_count;
    double threshold; /* a table counts if it costs at least this */
    double paths_left;
    Stage *stage, *next;
} Network;

static inline double log_factorial(const Network *network, int k) {
    return (size_t)k < network->factorials.count ? network->factorials.table[k] : log_gamma(k + 1.0);
}

static guint totals_hash(gconstpointer key) {
    const Totals *totals = key;
    guint hash = 0;
    for (int i = 0; i < totals->count; i++)
        hash = (hash + (guint)totals->left[i]) * 2654435761U;
    return hash;
}

static gboolean totals_equal(gconstpointer a, gconstpointer b) {
    const Totals *first = a;
    return memcmp(first->left, ((const Totals *)b)->left, (size_t)first->count * sizeof(int)) == 0;
}

static void totals_insert(Totals *totals, int total) {
    int at = totals->count++;
    for (; at > 0 && totals->left[at - 1] < total; at--)
        totals->left[at] = totals->left[at - 1];
    totals->left[at] = total;
}

static int totals_sum(const Totals *totals) {
    int sum = 0;
    for (int i = 0; i < totals->count; i++)
        sum += totals->left[i];
    return sum;
}

static Stage *stage_new(void) {
    Arena *arena = arena_new();
    Stage *stage = arena_make(arena, Stage, 1);
    stage->arena = arena;
    stage->index = arena_own(arena, g_hash_table_new(totals_hash, totals_equal), g_hash_table_unref);
    return stage;
}

static void stage_free(Stage *stage) {
    for (size_t i = 0; i < stage->open_count; i++)
        mem_free(stage->open[i]->paths.costs);
    arena_free(stage->arena);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

static bool refuse_size(Context *ctx) {
    return refuse(ctx, "too many tables have these margins for `exact` to go through; use "
                       "`simulations=9999` instead");
}

/* The least cost is bounded by a Lagrangian relaxation at the expected counts; the most, by piling up each
 * column, or each row, without regard to the others. */
static void bound_cost(const Network *network, NetworkNode *node) {
    const Totals *rows = &node->totals;
    const double *columns = network->columns + 1;
    size_t count = network->column_count - 1;
    double total = totals_sum(rows);
    double by_rows = 0;
    double by_columns = 0;
    for (int i = 0; i < rows->count && rows->left[i] > 0; i++) {
        int left = rows->left[i];
        for (size_t j = count; j-- > 0;) {
            double expected = rows->left[i] * columns[j] / total;
            node->least +=
                log_factorial(network, (int)expected) + (expected - floor(expected)) * log(expected);
            by_rows += log_factorial(network, MIN(left, (int)columns[j]));
            left -= MIN(left, (int)columns[j]);
        }
    }
    for (size_t j = 0; j < count; j++)
        for (int i = 0, left = (int)columns[j]; left > 0; left -= rows->left[i++])
            by_columns += log_factorial(network, MIN(left, rows->left[i]));
    node->most = fmin(by_rows, by_columns);
}

/* The first path that costs at least `cost`. */
static inline size_t first_costing(const Paths *paths, double cost) {
    size_t first = 0;
    for (size_t span = paths->count + 1; span > 1; span -= span / 2)
        first += paths->costs[first + span / 2 - 1] < cost ? span / 2 : 0;
    return first;
}

/* The arcs from one node. */
typedef struct {
    Context *ctx;
    const Network *network;
    NetworkNode *node;
    int cells[MOST_ROWS_LEFT];
    int below[MOST_ROWS_LEFT]; /* the sum of the later rows' totals */
    double log_scale;          /* an arc's chance is exp(log_scale - cost - remainder) */
    size_t visited;
} Fan;

static bool follow_arc(Fan *fan, double cost, double chance) {
    Stage *next = fan->network->next;
    const Paths *paths = &fan->node->paths;
    Totals totals;
    totals.count = 0;
    for (int i = 0; i < fan->node->totals.count; i++)
        totals_insert(&totals, fan->node->totals.left[i] - fan->cells[i]);
    NetworkNode *child = g_hash_table_lookup(next->index, &totals);
    if (!child) {
        child = arena_make(next->arena, NetworkNode, 1);
        child->totals = totals;
        bound_cost(fan->network, child);
        g_hash_table_add(next->index, child);
    }
    size_t possible = first_costing(paths, fan->network->threshold - cost - child->most);
    size_t certain = first_costing(paths, fan->network->threshold - cost - child->least);
    fan->node->settled += chance * paths->beyond[certain];
    if (possible >= certain)
        return g_hash_table_size(next->index) <= MOST_NODES || refuse_size(fan->ctx);
    if (!child->inflows)
        *arena_push(next->arena, next->open, next->open_count) = child;
    Inflow *inflow = arena_make(next->arena, Inflow, 1);
    *inflow = (Inflow){
        child->inflows, paths->costs + possible, paths->chances + possible, certain - possible, cost, chance};
    child->inflows = inflow;
    child->paths.count += inflow->count;
    next->path_count += (double)inflow->count;
    return (++next->inflow_count <= MOST_INFLOWS && next->path_count <= fan->network->paths_left &&
            (double)child->paths.count <= MOST_NODE_PATHS && next->open_count <= MOST_NODES) ||
           refuse_size(fan->ctx);
}

/* Shares `left` among the rows from `row` on. `remainder` is the cost of the rest of each row, as one cell.
 */
static bool fill_column(Fan *fan, int row, int left, double cost, double remainder) {
    const Network *network = fan->network;
    NetworkNode *node = fan->node;
    int total = node->totals.left[row];
    for (int cell = MAX(0, left - fan->below[row]); cell <= MIN(left, total); cell++) {
        fan->cells[row] = cell;
        double own = cost + log_factorial(network, cell);
        double rest = remainder + log_factorial(network, total - cell);
        if (row + 1 < node->totals.count) {
            if (!fill_column(fan, row + 1, left - cell, own, rest))
                return false;
            continue;
        }
        if (network->next) {
            if (!follow_arc(fan, own, exp(fan->log_scale - own - rest)))
                return false;
        } else {
            size_t first = first_costing(&node->paths, network->threshold - own - rest);
            if (first < node->paths.count)
                node->settled += exp(fan->log_scale - own - rest) * node->paths.beyond[first];
        }
        if (++fan->visited % 65536 == 0 && !context_continue(fan->ctx))
            return false;
    }
    return true;
}

static bool leave_node(Context *ctx, void *data, size_t index) {
    const Network *network = data;
    Fan fan = {ctx, network, network->stage->open[index]};
    const Totals *totals = &fan.node->totals;
    int column = (int)network->columns[0];
    int sum = 0;
    for (int i = totals->count; i-- > 0; sum += totals->left[i]) {
        fan.below[i] = sum;
        fan.log_scale += log_factorial(network, totals->left[i]);
    }
    fan.log_scale +=
        log_factorial(network, column) + log_factorial(network, sum - column) - log_factorial(network, sum);
    return fill_column(&fan, 0, column, 0, 0);
}

/* The ways to fill the next column, from every open node. It stops counting once past `limit`. */
static bool count_arcs(Context *ctx, const Network *network, double limit, double *arcs) {
    int column = (int)network->columns[0];
    mem_auto double *ways = mem_new(ctx, double, (size_t)column + 1);
    *arcs = 0;
    for (size_t node = 0; ways && node < network->stage->open_count && *arcs <= limit; node++) {
        const Totals *totals = &network->stage->open[node]->totals;
        for (int sum = 0; sum <= column; sum++)
            ways[sum] = sum == 0;
        for (int i = 0; i < totals->count; i++) {
            for (int sum = 1; sum <= column; sum++)
                ways[sum] += ways[sum - 1];
            for (int sum = column; sum > totals->left[i]; sum--)
                ways[sum] -= ways[sum - totals->left[i] - 1];
        }
        *arcs += ways[column];
    }
    return ways && (*arcs <= limit || refuse_size(ctx));
}

static bool paths_allocate(Context *ctx, Paths *paths, size_t count) {
    double *room = mem_new0(ctx, double, 3 * count + 1);
    if (room)
        *paths = (Paths){room, room + count, room + 2 * count, count};
    return room;
}

/* Sorts what flowed into a node, and merges paths of one cost. */
static bool gather_paths(Context *ctx, void *data, size_t index) {
    Stage *stage = data;
    NetworkNode *node = stage->open[index];
    Paths *paths = &node->paths;
    size_t count = paths->count;
    mem_auto double *costs = mem_new(ctx, double, 2 * count);
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    if (!costs || !order)
        return false;
    double *chances = costs + count;
    size_t at = 0;
    for (const Inflow *inflow = node->inflows; inflow; inflow = inflow->next)
        for (size_t i = 0; i < inflow->count; i++, at++) {
            costs[at] = inflow->costs[i] + inflow->cost;
            chances[at] = inflow->chances[i] * inflow->chance;
        }
    if (!sort_order(ctx, costs, count, order))
        return false;
    size_t merged = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || costs[order[i]] - costs[order[merged - 1]] > SAME_COST)
            order[merged++] = order[i];
        else
            chances[order[merged - 1]] += chances[order[i]];
    if ((double)(atomic_fetch_add(&stage->merged_count, merged) + merged) > MOST_MERGED_PATHS)
        return refuse_size(ctx);
    if (!paths_allocate(ctx, paths, merged))
        return false;
    for (size_t i = merged; i-- > 0;) {
        paths->costs[i] = costs[order[i]];
        paths->chances[i] = chances[order[i]];
        paths->beyond[i] = paths->beyond[i + 1] + paths->chances[i];
    }
    return true;
}

static bool walk_network(Context *ctx, Network *network, Totals rows, double *p) {
    g_autoptr(Stage) stage = stage_new();
    NetworkNode *root = arena_make(stage->arena, NetworkNode, 1);
    root->totals = rows;
    *arena_push(stage->arena, stage->open, stage->open_count) = root;
    if (!paths_allocate(ctx, &root->paths, 1))
        return false;
    root->paths.chances[0] = root->paths.beyond[0] = 1;
    double arcs_left = MOST_ARCS;
    network->paths_left = MOST_PATHS;
    for (*p = 0; network->column_count >= 2 && stage->open_count > 0; network->column_count--) {
        bool last = network->column_count == 2; /* the final column is whatever is left */
        g_autoptr(Stage) next = stage_new();
        network->stage = stage;
        network->next = last ? NULL : next;
        double arcs;
        if (!count_arcs(ctx, network, last ? MOST_LAST_ARCS : arcs_left, &arcs) ||
            (last && !parallel_for(ctx, stage->open_count, 20 * arcs, leave_node, network)))
            return false;
        for (size_t i = 0; i < stage->open_count; i++) {
            if (!last && (!context_progress(ctx, i, stage->open_count) || !leave_node(ctx, network, i)))
                return false;
            *p += stage->open[i]->settled;
        }
        arcs_left -= arcs;
        network->paths_left -= next->path_count;
        if (!parallel_for(ctx, next->open_count, 40 * next->path_count, gather_paths, next))
            return false;
        stage_free(stage);
        stage = g_steal_pointer(&next);
        network->columns++;
    }
    *p = fmin(*p, 1);
    return true;
}

bool fisher_exact(Context *ctx, const double *cells, size_t rows, size_t columns, double *p) {
    if (rows == 2 && columns == 2) {
        Urn urn = {cells[0] + cells[2], cells[1] + cells[3], cells[0] + cells[1]};
        *p = hypergeometric_two_sided(urn, cells[0]);
        return true;
    }
    g_autoptr(Arena) arena = arena_new();
    double *margins = arena_array(ctx, arena, double, rows + columns);
    if (!margins)
        return false;
    Network network = {.threshold = -TIE_TOLERANCE, .column_count = MAX(rows, columns)};
    double total = 0;
    for (size_t cell = 0; cell < rows * columns; cell++) {
        margins[cell % rows] += cells[cell];
        margins[rows + cell / rows] += cells[cell];
        total += cells[cell];
        network.threshold += log_gamma(cells[cell] + 1);
    }
    /* Beyond this total, rounding in the costs would be larger than the tolerance for ties. */
    if (MIN(rows, columns) > MOST_ROWS_LEFT || total > 1e7)
        return refuse_size(ctx);
    double *longer = rows > columns ? margins : margins + rows;
    const double *shorter = rows > columns ? margins + rows : margins;
    qsort(longer, network.column_count, sizeof *longer, compare_doubles);
    network.columns = longer;
    Totals totals = {0};
    for (size_t i = 0; i < MIN(rows, columns); i++)
        totals_insert(&totals, (int)shorter[i]);
    return log_factorials_up_to(ctx, arena, total, &network.factorials) &&
           walk_network(ctx, &network, totals, p);
}
