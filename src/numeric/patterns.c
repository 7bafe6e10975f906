#include "numeric/patterns.h"

#include "base/simd.h"
#include "numeric/partition.h"
#include "numeric/sort.h"

#include <math.h>

/* A row's group so far and this many more bits are a whole number that a double holds exactly. */
enum { COLUMNS_AT_ONCE = 21 };

typedef struct {
    Variables x;
    Range columns;
    int32_t *ids;
    double *keys;
} Refinement;

VECTORISED static void extend_keys(void *data, Range range) {
    const Refinement *step = data;
    double *restrict keys = step->keys;
    for (size_t row = range.start; row < range.end; row++)
        keys[row] = step->ids[row];
    for (size_t j = step->columns.start; j < step->columns.end; j++) {
        const double *restrict column = step->x.columns[j];
        for (size_t row = range.start; row < range.end; row++)
            keys[row] = 2 * keys[row] + (column[row] == column[row] ? 0 : 1);
    }
}

static bool number_patterns(Context *ctx, Variables x, int32_t *ids, size_t *count) {
    mem_auto double *keys = mem_new(ctx, double, x.rows);
    *count = 1;
    for (size_t start = 0; keys && start < x.count; start += COLUMNS_AT_ONCE) {
        Refinement step = {x, {start, MIN(start + COLUMNS_AT_ONCE, x.count)}, ids, keys};
        if (!parallel_rows(ctx, x.rows, 0.5 * (double)(step.columns.end - start), extend_keys, &step))
            return false;
        mem_auto double *distinct = sort_distinct(ctx, keys, x.rows, ids, count);
        if (!distinct)
            return false;
    }
    return keys;
}

static size_t list_gaps(Variables x, size_t row, uint32_t *gaps) {
    size_t count = 0;
    for (size_t j = 0; j < x.count; j++) {
        gaps[count] = (uint32_t)j;
        count += isnan(x.columns[j][row]) != 0;
    }
    return count;
}

bool patterns_find(Context *ctx, Arena *arena, Variables x, Patterns *patterns) {
    *patterns = (Patterns){0};
    if (x.rows == 0)
        return true;
    mem_auto int32_t *ids = mem_new0(ctx, int32_t, x.rows);
    mem_auto uint32_t *found = ids ? mem_new(ctx, uint32_t, x.count + 1) : NULL;
    uint32_t *order = found ? arena_array(ctx, arena, uint32_t, x.rows) : NULL;
    if (!order || !number_patterns(ctx, x, ids, &patterns->count))
        return false;
    mem_auto uint32_t *starts = partition_rows(ctx, (Grouping){x.rows, patterns->count, ids}, order);
    if (!starts || !(patterns->each = arena_array(ctx, arena, Pattern, patterns->count)))
        return false;
    for (size_t k = 0; k < patterns->count; k++) {
        size_t count = list_gaps(x, order[starts[k]], found);
        uint32_t *gaps = arena_array(ctx, arena, uint32_t, count + 1);
        if (!gaps)
            return false;
        memcpy(gaps, found, count * sizeof *gaps);
        patterns->each[k] = (Pattern){order + starts[k], starts[k + 1] - starts[k], gaps, count};
        patterns->most_gaps = MAX(patterns->most_gaps, count);
    }
    return true;
}
