#include "frame/groups.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "numeric/sort.h"

#include <string.h>

/* Each row's cell in a cross of keys, of which many may be empty; -1 if a key is missing. */
typedef struct {
    const int32_t *codes;
    size_t count;
} Cells;

static int32_t *new_codes(Context *ctx, Arena *arena, size_t rows) {
    return arena_own(arena, mem_new(ctx, int32_t, rows), mem_free);
}

static bool cells_of_numbers(Context *ctx, Arena *arena, const double *numbers, size_t rows, Cells *cells) {
    int32_t *codes = new_codes(ctx, arena, rows);
    mem_auto double *distinct = codes ? sort_distinct(ctx, numbers, rows, codes, &cells->count) : NULL;
    cells->codes = codes;
    return distinct;
}

typedef struct {
    Cells outer, inner;
    int32_t *crossed;
} Cross;

VECTORISED static void cross_range(void *data, Range range) {
    Cross cross = *(Cross *)data;
    for (size_t row = range.start; row < range.end; row++) {
        int32_t outer = cross.outer.codes[row];
        int32_t inner = cross.inner.codes[row];
        cross.crossed[row] = (outer | inner) < 0 ? -1 : outer * (int32_t)cross.inner.count + inner;
    }
}

static bool cross_cells(Context *ctx, Arena *arena, size_t rows, Cells *cells, Cells inner) {
    if ((double)cells->count * (double)inner.count <= (double)MAX(rows, 4096)) {
        Cross cross = {*cells, inner, new_codes(ctx, arena, rows)};
        *cells = (Cells){cross.crossed, cells->count * inner.count};
        return cross.crossed && parallel_rows(ctx, rows, 0.4, cross_range, &cross);
    }
    if ((double)cells->count * (double)inner.count > 0x1p53)
        return refuse(ctx, "the groups have too many combinations; group by fewer columns");
    mem_auto double *pairs = mem_new(ctx, double, rows);
    for (size_t row = 0; pairs && row < rows; row++)
        pairs[row] = (cells->codes[row] | inner.codes[row]) < 0
                         ? NAN
                         : (double)cells->codes[row] * (double)inner.count + inner.codes[row];
    return pairs && cells_of_numbers(ctx, arena, pairs, rows, cells);
}

/* Numbers the cells that occur, and finds a row of each. */
static bool keep_occupied(Context *ctx, Arena *arena, const Table *keys, Cells cells, Groups *groups) {
    size_t *sizes = arena_array(ctx, arena, size_t, cells.count);
    g_autoptr(Rows) firsts = rows_new(ctx, cells.count);
    mem_auto int32_t *group_of = mem_new(ctx, int32_t, cells.count);
    if (!sizes || !firsts || !group_of)
        return false;
    for (size_t row = 0; row < keys->rows; row++)
        if (cells.codes[row] >= 0 && sizes[cells.codes[row]]++ == 0)
            firsts->at[cells.codes[row]] = (Row)row;
    firsts->count = 0;
    for (size_t cell = 0; cell < cells.count; cell++)
        if (sizes[cell]) {
            group_of[cell] = (int32_t)firsts->count;
            sizes[firsts->count] = sizes[cell];
            firsts->at[firsts->count++] = firsts->at[cell];
        }
    groups->by = (Grouping){keys->rows, firsts->count, cells.codes};
    groups->sizes = sizes;
    if (firsts->count < cells.count) {
        int32_t *ids = new_codes(ctx, arena, keys->rows);
        if (!(groups->by.ids = ids))
            return false;
        for (size_t row = 0; row < keys->rows; row++)
            ids[row] = cells.codes[row] < 0 ? -1 : group_of[cells.codes[row]];
    }
    Table *group_keys = table_keep(arena, table_new(firsts->count));
    groups->keys = group_keys;
    for (size_t i = 0; i < keys->count; i++)
        if (!table_set(ctx, group_keys, table_name(keys, i), column_take(ctx, keys->columns[i], firsts)))
            return false;
    return true;
}

Groups *groups_new(Context *ctx, Arena *arena, const Table *keys) {
    Cells cells = {0};
    for (size_t i = 0; i < keys->count; i++) {
        const Column *key = column_keep(arena, column_ref(keys->columns[i]));
        Cells own = {key->codes, key->levels ? (size_t)key->levels->count : 0};
        if (key->type != TYPE_FACTOR && !cells_of_numbers(ctx, arena, key->numbers, keys->rows, &own))
            return NULL;
        if (i == 0)
            cells = own;
        else if (!cross_cells(ctx, arena, keys->rows, &cells, own))
            return NULL;
    }
    if (!cells.codes)
        return refuse_null(ctx, "name at least one column to group by");
    Groups *groups = arena_make(arena, Groups, 1);
    return keep_occupied(ctx, arena, keys, cells, groups) ? groups : NULL;
}

Rows *groups_order(Context *ctx, Grouping by) {
    mem_auto size_t *next = mem_new0(ctx, size_t, by.count + 1);
    Rows *order = next ? rows_new(ctx, by.rows) : NULL;
    if (!order)
        return NULL;
    for (size_t row = 0; row < by.rows; row++) {
        int32_t group = by.ids ? by.ids[row] : 0;
        next[group + 1] += group >= 0;
    }
    for (size_t group = 1; group <= by.count; group++)
        next[group] += next[group - 1];
    order->count = next[by.count];
    for (size_t row = 0; row < by.rows; row++) {
        int32_t group = by.ids ? by.ids[row] : 0;
        if (group >= 0)
            order->at[next[group]++] = (Row)row;
    }
    return order;
}
