#include "multivar/linkage.h"

#include "numeric/sort.h"

/* A column of the triangle has a cache line for each cell, so those are asked for well ahead. */
enum { AHEAD = 24 };

typedef struct {
    Linkage linkage;
    Triangle gaps; /* between clusters, scaled; squared for Ward's method */
    const Distances *distances;
    uint32_t *active; /* the clusters that are left, rising, and AHEAD more that are safe to fetch */
    size_t count;
    double *sizes;
    double *heights; /* at which each was made */
    uint32_t *chain;
    bool *chained;
} Forest;

static bool copy_band(Context *ctx, void *data, size_t band, Range rows) {
    (void)ctx, (void)band;
    const Forest *forest = data;
    const double *cells = forest->distances->triangle.cells;
    double scale = distances_scale(forest->distances);
    bool squared = forest->linkage == LINKAGE_WARD;
    for (size_t k = triangle_cells(rows.start); k < triangle_cells(rows.end); k++)
        forest->gaps.cells[k] = cells[k] * scale * (squared ? cells[k] * scale : 1);
    return true;
}

static double *gap_between(const Forest *forest, size_t a, size_t b) {
    return triangle_row(forest->gaps, MAX(a, b)) + MIN(a, b);
}

/* The first, if several are equally near. */
static uint32_t nearest_to(const Forest *forest, uint32_t cluster) {
    const uint32_t *active = forest->active;
    const double *row = triangle_row(forest->gaps, cluster);
    double least = INFINITY;
    uint32_t nearest = cluster;
    size_t k = 0;
    for (; active[k] < cluster; k++)
        if (__builtin_expect(row[active[k]] < least, 0))
            least = row[nearest = active[k]];
    for (k++; k < forest->count; k++) {
        __builtin_prefetch(triangle_row(forest->gaps, active[k + AHEAD]) + cluster);
        double gap = triangle_row(forest->gaps, active[k])[cluster];
        if (__builtin_expect(gap < least, 0))
            least = gap, nearest = active[k];
    }
    return nearest;
}

/* Lance and Williams's update: the first of the two stands for both from now on. */
static void join(Forest *forest, Merge merge) {
    uint32_t *active = forest->active;
    double first_size = forest->sizes[merge.first], second_size = forest->sizes[merge.second];
    double size = first_size + second_size;
    size_t place = 0;
    for (size_t k = 0; k < forest->count; k++) {
        __builtin_prefetch(gap_between(forest, active[k + AHEAD], merge.first));
        __builtin_prefetch(gap_between(forest, active[k + AHEAD], merge.second));
        place = active[k] == merge.second ? k : place;
        if (active[k] == merge.first || active[k] == merge.second)
            continue;
        double *gap = gap_between(forest, active[k], merge.first), a = *gap;
        double b = *gap_between(forest, active[k], merge.second), other = forest->sizes[active[k]];
        *gap = forest->linkage == LINKAGE_AVERAGE  ? (first_size * a + second_size * b) / size
               : forest->linkage == LINKAGE_SINGLE ? MIN(a, b)
               : forest->linkage == LINKAGE_COMPLETE
                   ? MAX(a, b)
                   : ((first_size + other) * a + (second_size + other) * b - other * merge.height) /
                         (size + other);
    }
    forest->sizes[merge.first] = size;
    memmove(active + place, active + place + 1, (--forest->count - place) * sizeof *active);
}

/* Follows nearest neighbours until two are each other's. Only a tie can lead further back into the chain. */
static Merge next_merge(Forest *forest, size_t *length) {
    uint32_t *chain = forest->chain;
    uint32_t next = *length ? nearest_to(forest, chain[*length - 1]) : forest->active[0];
    for (; !forest->chained[next]; next = nearest_to(forest, next)) {
        forest->chained[next] = true;
        chain[(*length)++] = next;
    }
    *length -= 2;
    uint32_t a = chain[*length], b = chain[*length + 1];
    forest->chained[a] = forest->chained[b] = false;
    return (Merge){MIN(a, b), MAX(a, b), *gap_between(forest, a, b)};
}

bool linkage_merges(Context *ctx, const Distances *distances, Linkage linkage, Merge *merges) {
    size_t size = distances->triangle.size, length = 0;
    g_autoptr(Arena) arena = arena_new();
    Forest forest = {linkage,
                     .distances = distances,
                     .active = arena_make(arena, uint32_t, size + AHEAD),
                     .count = size,
                     .sizes = arena_make(arena, double, size),
                     .heights = arena_make(arena, double, size),
                     .chain = arena_make(arena, uint32_t, size),
                     .chained = arena_make(arena, bool, size)};
    if (!triangle_new(ctx, arena, size, &forest.gaps) ||
        !triangle_each_band(ctx, size, 1, copy_band, &forest))
        return false;
    for (size_t i = 0; i < size; i++)
        forest.active[i] = (uint32_t)i, forest.sizes[i] = 1;
    int32_t *firsts = arena_make(arena, int32_t, size), *seconds = arena_make(arena, int32_t, size);
    double *heights = arena_make(arena, double, size), scale = distances_scale(distances);
    for (size_t step = 0; step < size - 1; step++) {
        Merge merge = next_merge(&forest, &length);
        firsts[step] = (int32_t)merge.first;
        seconds[step] = (int32_t)merge.second;
        join(&forest, merge);
        /* Rounding must not put a merge below one that it contains. */
        double floor = MAX(forest.heights[merge.first], forest.heights[merge.second]);
        heights[step] = forest.heights[merge.first] = MAX(merge.height, floor);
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
