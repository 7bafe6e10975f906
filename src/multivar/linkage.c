#include "multivar/linkage.h"

#include "base/simd.h"
#include "numeric/sort.h"

/* A column of the triangle has a cache line for each cell, so those are asked for well ahead. */
enum { AHEAD = 40 };

typedef struct {
    double size;
    double height;            /* at which it was made */
    uint32_t first_row;       /* which settles ties */
    uint32_t nearest;         /* a merge elsewhere brings none nearer, so this holds until that one changes */
    uint32_t looked, changed; /* the steps at which `nearest` was found, and at which this one last merged */
    bool chained;
} Cluster;

typedef struct {
    Linkage linkage;
    Triangle gaps;     /* between clusters, scaled; squared for Ward's method */
    Cluster *clusters; /* each in the place of its last row, where more of its gaps lie side by side */
    uint32_t *active;  /* the clusters that are left, rising, and AHEAD more that are safe to fetch */
    size_t count;
    uint32_t step;
    uint32_t *chain;
    size_t chain_length;
} Forest;

/* For each band of the triangle, every row's nearest among the pairs in it. */
typedef struct {
    const Distances *distances;
    const Forest *forest;
    double *least;
    int64_t *nearest;
} Planting;

VECTORISED static void plant_row(const Planting *planting, size_t row, double *restrict least,
                                 int64_t *restrict nearest) {
    const double *cells = triangle_row(planting->distances->triangle, row);
    double *restrict gaps = triangle_row(planting->forest->gaps, row);
    double scale = distances_scale(planting->distances), own = INFINITY;
    bool squared = planting->forest->linkage == LINKAGE_WARD;
#pragma omp simd reduction(min : own)
    for (size_t j = 0; j < row; j++) {
        double gap = gaps[j] = cells[j] * scale * (squared ? cells[j] * scale : 1);
        nearest[j] = gap < least[j] ? (int64_t)row : nearest[j];
        least[j] = gap < least[j] ? gap : least[j];
        own = gap < own ? gap : own;
    }
    size_t first = 0;
    while (first < row && gaps[first] != own)
        first++;
    least[row] = own;
    nearest[row] = (int64_t)first;
}

static bool plant_band(Context *ctx, void *data, size_t band, Range rows) {
    (void)ctx;
    const Planting *planting = data;
    size_t size = planting->forest->count;
    for (size_t j = 0; j < size; j++)
        planting->least[band * size + j] = INFINITY;
    for (size_t row = rows.start; row < rows.end; row++)
        plant_row(planting, row, planting->least + band * size, planting->nearest + band * size);
    return true;
}

/* Makes each row a cluster, with its gaps and its nearest neighbour. */
static bool plant(Context *ctx, const Distances *distances, Forest *forest) {
    size_t size = forest->count, cells = triangle_band_count(size) * size;
    mem_auto double *least = mem_new(ctx, double, cells);
    mem_auto int64_t *nearest = mem_new0(ctx, int64_t, cells);
    if (!least || !nearest ||
        !triangle_each_band(ctx, size, 1, plant_band, &(Planting){distances, forest, least, nearest}))
        return false;
    for (size_t row = 0; row < size; row++) {
        size_t best = row;
        for (size_t k = row; k < cells; k += size)
            best = least[k] < least[best] ? k : best;
        forest->clusters[row] =
            (Cluster){.first_row = (uint32_t)row, .size = 1, .nearest = (uint32_t)nearest[best]};
        forest->active[row] = (uint32_t)row;
    }
    return true;
}

typedef struct {
    double gap;
    uint32_t index;
} Neighbour;

static inline void offer(const Forest *forest, Neighbour *best, double gap, uint32_t index) {
    if (__builtin_expect(gap <= best->gap, 0) &&
        (gap < best->gap || forest->clusters[index].first_row < forest->clusters[best->index].first_row))
        *best = (Neighbour){gap, index};
}

static uint32_t nearest_to(const Forest *forest, uint32_t index) {
    Cluster *cluster = &forest->clusters[index];
    if (forest->clusters[cluster->nearest].changed <= cluster->looked)
        return cluster->nearest;
    const uint32_t *active = forest->active;
    const double *row = triangle_row(forest->gaps, index);
    Neighbour best = {INFINITY};
    size_t k = 0;
    for (; active[k] < index; k++)
        offer(forest, &best, row[active[k]], active[k]);
    for (k++; k < forest->count; k++) {
        __builtin_prefetch(triangle_row(forest->gaps, active[k + AHEAD]) + index);
        offer(forest, &best, triangle_row(forest->gaps, active[k])[index], active[k]);
    }
    cluster->looked = forest->step;
    return cluster->nearest = best.index;
}

/* Lance and Williams's formulas, for a cluster of size `other` that is `a` and `b` from two that merge. */
static inline double merged_gap(Linkage linkage, double a, double a_size, double b, double b_size,
                                double other, double between) {
    switch (linkage) {
    case LINKAGE_AVERAGE:
        return (a_size * a + b_size * b) / (a_size + b_size);
    case LINKAGE_SINGLE:
        return MIN(a, b);
    case LINKAGE_COMPLETE:
        return MAX(a, b);
    default:
        return ((a_size + other) * a + (b_size + other) * b - other * between) / (a_size + b_size + other);
    }
}

/* The second of the two stands for both from now on. */
static void join(Forest *forest, Merge merge) {
    uint32_t *active = forest->active;
    Cluster *gone = &forest->clusters[merge.first], *kept = &forest->clusters[merge.second];
    const double *gone_row = triangle_row(forest->gaps, merge.first);
    double *kept_row = triangle_row(forest->gaps, merge.second), gone_size = gone->size,
           kept_size = kept->size;
    Neighbour best = {INFINITY};
    size_t place = 0;
    for (size_t k = 0; k < forest->count; k++) {
        uint32_t other = active[k];
        const double *from = gone_row + other;
        double *gap = kept_row + other;
        if (other >= merge.first) {
            place = other == merge.first ? k : place;
            if (other == merge.first || other == merge.second)
                continue;
            const double *ahead = triangle_row(forest->gaps, active[k + AHEAD]);
            __builtin_prefetch(ahead + merge.first);
            from = triangle_row(forest->gaps, other) + merge.first;
            if (other > merge.second) {
                __builtin_prefetch(ahead + merge.second);
                gap = triangle_row(forest->gaps, other) + merge.second;
            }
        }
        *gap = merged_gap(forest->linkage, *from, gone_size, *gap, kept_size, forest->clusters[other].size,
                          merge.height);
        offer(forest, &best, *gap, other);
    }
    memmove(active + place, active + place + 1, (--forest->count - place) * sizeof *active);
    kept->first_row = MIN(kept->first_row, gone->first_row);
    kept->size += gone_size;
    kept->nearest = best.index;
    kept->looked = kept->changed = gone->changed = ++forest->step;
    /* Rounding must not put a merge below one that it contains. */
    kept->height = MAX(merge.height, MAX(kept->height, gone->height));
}

/* Follows nearest neighbours until two are each other's. Only a tie can lead further back into the chain. */
static Merge next_merge(Forest *forest) {
    uint32_t *chain = forest->chain;
    size_t length = forest->chain_length;
    uint32_t next = length ? nearest_to(forest, chain[length - 1]) : forest->active[forest->count - 1];
    for (; !forest->clusters[next].chained; next = nearest_to(forest, next)) {
        forest->clusters[next].chained = true;
        chain[length++] = next;
    }
    uint32_t a = chain[length - 2], b = chain[length - 1];
    forest->chain_length = length - 2;
    forest->clusters[a].chained = forest->clusters[b].chained = false;
    return (Merge){MIN(a, b), MAX(a, b), triangle_at(forest->gaps, a, b)};
}

bool linkage_merges(Context *ctx, const Distances *distances, Linkage linkage, Merge *merges) {
    size_t size = distances->triangle.size;
    g_autoptr(Arena) arena = arena_new();
    Forest forest = {linkage, .clusters = arena_make(arena, Cluster, size),
                     .active = arena_make(arena, uint32_t, size + AHEAD), .count = size,
                     .chain = arena_make(arena, uint32_t, size)};
    if (!triangle_new(ctx, arena, size, &forest.gaps) || !plant(ctx, distances, &forest))
        return false;
    int32_t *firsts = arena_make(arena, int32_t, size), *seconds = arena_make(arena, int32_t, size);
    double *heights = arena_make(arena, double, size), scale = distances_scale(distances);
    for (size_t step = 0; step < size - 1; step++) {
        Merge merge = next_merge(&forest);
        uint32_t a = forest.clusters[merge.first].first_row, b = forest.clusters[merge.second].first_row;
        firsts[step] = (int32_t)MIN(a, b);
        seconds[step] = (int32_t)MAX(a, b);
        join(&forest, merge);
        heights[step] = forest.clusters[merge.second].height;
        if (!context_progress(ctx, step, size))
            return false;
    }
    /* Ties go by their rows; but under single linkage, a tied merge may rest on one that was found before. */
    SortKey keys[] = {{.numbers = heights}, {.codes = firsts}, {.codes = seconds}};
    uint32_t *order = arena_make(arena, uint32_t, size);
    if (!sort_rows(ctx, keys, linkage == LINKAGE_SINGLE ? 1 : 3, size - 1, order))
        return false;
    for (size_t step = 0; step < size - 1; step++) {
        double height = heights[order[step]];
        merges[step] = (Merge){(uint32_t)firsts[order[step]], (uint32_t)seconds[order[step]],
                               (linkage == LINKAGE_WARD ? sqrt(height) : height) / scale};
    }
    return true;
}
