#include "frame/groups.h"

#include "base/simd.h"
#include "frame/factor.h"
#include "numeric/sort.h"

#include <string.h>

static int32_t *new_ids(Context *ctx, Arena *arena, size_t rows) {
    return arena_own(arena, mem_new(ctx, int32_t, rows), mem_free);
}

static bool number_values(Context *ctx, Arena *arena, const double *numbers, Grouping *by) {
    int32_t *ids = new_ids(ctx, arena, by->rows);
    mem_auto double *distinct = ids ? sort_distinct(ctx, numbers, by->rows, ids, &by->count) : NULL;
    by->ids = ids;
    return distinct;
}

static bool number_key(Context *ctx, Arena *arena, const Column *key, bool missing_counts, Grouping *by) {
    if (key->type == TYPE_FACTOR &&
        !(key = column_keep(arena, factor_is_sparse(key) ? factor_drop_unused(ctx, key) : column_ref(key))))
        return false;
    *by = (Grouping){key->length, key->levels ? (size_t)key->levels->count : 0, key->codes};
    if (key->type != TYPE_FACTOR && !number_values(ctx, arena, key->numbers, by))
        return false;
    if (!missing_counts || column_count_missing(key) == 0)
        return true;
    int32_t *ids = new_ids(ctx, arena, by->rows);
    for (size_t row = 0; ids && row < by->rows; row++)
        ids[row] = by->ids[row] < 0 ? (int32_t)by->count : by->ids[row];
    *by = (Grouping){by->rows, by->count + 1, ids};
    return ids;
}

typedef struct {
    Grouping outer, inner;
    int32_t *crossed;
} Cross;

VECTORISED static void cross_range(void *data, Range range) {
    Cross cross = *(Cross *)data;
    for (size_t row = range.start; row < range.end; row++) {
        int32_t outer = cross.outer.ids[row];
        int32_t inner = cross.inner.ids[row];
        cross.crossed[row] = (outer | inner) < 0 ? -1 : outer * (int32_t)cross.inner.count + inner;
    }
}

/* Every combination gets a number while there are few; otherwise only those that occur. */
static bool cross_with(Context *ctx, Arena *arena, Grouping *by, Grouping inner) {
    double combinations = (double)by->count * (double)inner.count;
    if (combinations <= (double)MAX(by->rows, 4096)) {
        Cross cross = {*by, inner, new_ids(ctx, arena, by->rows)};
        *by = (Grouping){by->rows, by->count * inner.count, cross.crossed};
        return cross.crossed && parallel_rows(ctx, by->rows, 0.4, cross_range, &cross);
    }
    if (combinations > 0x1p53)
        return refuse(ctx, "the groups have too many combinations; group by fewer columns");
    mem_auto double *pairs = mem_new(ctx, double, by->rows);
    for (size_t row = 0; pairs && row < by->rows; row++)
        pairs[row] = (by->ids[row] | inner.ids[row]) < 0
                         ? NAN
                         : (double)by->ids[row] * (double)inner.count + inner.ids[row];
    return pairs && number_values(ctx, arena, pairs, by);
}

static bool same_cells(const Column *column, size_t a, size_t b) {
    if (column->type == TYPE_FACTOR)
        return column->codes[a] == column->codes[b];
    return column->numbers[a] == column->numbers[b] ||
           (column_missing(column, a) && column_missing(column, b));
}

/* Whether a key would split no group, as a subject's age does not split its rows. `firsts` is scratch. */
static bool is_settled(Grouping by, const Column *key, Row *firsts) {
    memset(firsts, 0xff, by.count * sizeof *firsts);
    for (size_t row = 0; row < by.rows; row++) {
        Row *first = &firsts[by.ids[row]];
        *first = MIN(*first, (Row)row);
        if (!same_cells(key, *first, row))
            return false;
    }
    return true;
}

bool groups_number(Context *ctx, Arena *arena, const Table *keys, bool missing_counts, Grouping *by) {
    *by = one_group(keys->rows);
    for (size_t i = 0; i < keys->count; i++) {
        if (by->ids && missing_counts) {
            mem_auto Row *firsts = mem_new(ctx, Row, by->count);
            if (!firsts || !context_continue(ctx))
                return false;
            if (is_settled(*by, keys->columns[i], firsts))
                continue;
        }
        Grouping own;
        if (!number_key(ctx, arena, keys->columns[i], missing_counts, &own))
            return false;
        if (!by->ids)
            *by = own;
        else if (!cross_with(ctx, arena, by, own))
            return false;
    }
    return true;
}

/* What one stripe has seen of one combination of keys. */
typedef struct {
    uint32_t size;
    Row example;
} Cell;

typedef struct {
    Grouping by;
    Stripes stripes;
    Cell *cells;
    const int32_t *group_of;
    int32_t *ids;
} Census;

static Cell *cells_of(const Census *census, size_t stripe) {
    return census->cells + stripe * grouping_stride(census->by, sizeof(Cell)) + 1;
}

static bool count_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Census *census = data;
    Range range = stripe_range(census->stripes, stripe);
    Cell *cells = cells_of(census, stripe);
    const int32_t *ids = census->by.ids;
    for (size_t row = range.start; row < range.end; row++) {
        Cell *cell = &cells[ids[row]];
        *cell = (Cell){cell->size + 1, (Row)row};
    }
    return true;
}

static void renumber_range(void *data, Range range) {
    Census census = *(Census *)data;
    for (size_t row = range.start; row < range.end; row++)
        census.ids[row] = census.group_of[census.by.ids[row]];
}

/* Leaves out the empty groups, and counts the others. Returns a row of each. */
static Rows *keep_occupied(Context *ctx, Arena *arena, Groups *groups) {
    Grouping by = groups->by;
    Census census = {by, grouping_stripes(by)};
    mem_auto Cell *cells = census.cells =
        mem_new0(ctx, Cell, census.stripes.count * grouping_stride(by, sizeof(Cell)));
    mem_auto int32_t *slots = mem_new(ctx, int32_t, by.count + 1);
    size_t *sizes = arena_array(ctx, arena, size_t, by.count);
    g_autoptr(Rows) examples = rows_new(ctx, by.count);
    if (!cells || !slots || !sizes || !examples ||
        !parallel_for(ctx, census.stripes.count, 0.5 * (double)by.rows, count_stripe, &census))
        return NULL;
    int32_t *group_of = slots + 1;
    size_t count = 0;
    groups->ungrouped = by.rows;
    for (size_t id = 0; id < by.count; id++) {
        for (size_t stripe = 0; stripe < census.stripes.count; stripe++) {
            Cell cell = cells_of(&census, stripe)[id];
            sizes[count] += cell.size;
            examples->at[count] = stripe == 0 || cell.size ? cell.example : examples->at[count];
        }
        group_of[id] = (int32_t)count;
        groups->ungrouped -= sizes[count];
        count += sizes[count] > 0;
    }
    group_of[-1] = -1;
    groups->sizes = sizes;
    groups->by.count = examples->count = count;
    if (count < by.count) {
        census.group_of = group_of;
        groups->by.ids = census.ids = new_ids(ctx, arena, by.rows);
        if (!census.ids || !parallel_rows(ctx, by.rows, 0.5, renumber_range, &census))
            return NULL;
    }
    return g_steal_pointer(&examples);
}

Groups *groups_new(Context *ctx, Arena *arena, const Table *keys) {
    Groups *groups = arena_make(arena, Groups, 1);
    if (!groups_number(ctx, arena, keys, false, &groups->by))
        return NULL;
    if (!groups->by.ids)
        return refuse_null(ctx, "there is nothing to group by; name at least one column");
    g_autoptr(Rows) examples = keep_occupied(ctx, arena, groups);
    if (!examples)
        return NULL;
    Table *group_keys = table_keep(arena, table_new(examples->count));
    groups->keys = group_keys;
    for (size_t i = 0; i < keys->count; i++)
        if (!table_set(ctx, group_keys, table_name(keys, i), column_take(ctx, keys->columns[i], examples)))
            return NULL;
    return groups;
}

Rows *groups_order(Context *ctx, Grouping by) {
    g_autoptr(Rows) order = rows_new(ctx, by.rows);
    mem_auto uint32_t *starts = order ? partition_rows(ctx, by, order->at) : NULL;
    if (!starts)
        return NULL;
    order->count = starts[by.count];
    return g_steal_pointer(&order);
}
