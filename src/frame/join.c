#include "frame/join.h"

#include "base/checkpoint.h"
#include "frame/factor.h"
#include "frame/groups.h"

typedef struct {
    Context *ctx;
    Arena *arena;
    const Table *left, *right;
    const JoinKey *keys;
    size_t key_count;
    JoinKind kind;
    Grouping left_by, right_by; /* equal keys have one number on both sides */
    uint32_t *order, *starts;   /* the right rows with each number */
    Rows *strays;               /* the right rows with no match */
} Join;

/* A key's left cells and then its right ones. Text that is not on the left can match nothing. */
static Column *both_sides(const Join *join, JoinKey key) {
    Column *left = join->left->columns[key.left];
    const Column *given = join->right->columns[key.right];
    g_autoptr(Column) right =
        left->levels && given->levels ? factor_relevel(join->ctx, given, left->levels) : column_ref(given);
    return right ? column_stack(join->ctx, (Column *[]){left, right}, 2) : NULL;
}

static bool index_rows(Join *join) {
    Context *ctx = join->ctx;
    size_t left_rows = join->left->rows, right_rows = join->right->rows;
    g_autoptr(Table) keys = table_new(left_rows + right_rows);
    for (size_t i = 0; i < join->key_count; i++)
        if (!table_add(ctx, keys, table_name(join->left, join->keys[i].left),
                       both_sides(join, join->keys[i])))
            return false;
    Grouping by;
    if (!groups_number(ctx, join->arena, keys, false, &by) ||
        !(join->order = arena_array(ctx, join->arena, uint32_t, right_rows)))
        return false;
    join->left_by = (Grouping){left_rows, by.count, by.ids};
    join->right_by = (Grouping){right_rows, by.count, by.ids + left_rows};
    return (join->starts =
                arena_own(join->arena, partition_rows(ctx, join->right_by, join->order), mem_free));
}

static inline Range matches_of(const Join *join, size_t left_row) {
    int32_t id = join->left_by.ids[left_row];
    return id < 0 ? (Range){0, 0} : (Range){join->starts[id], join->starts[id + 1]};
}

/* `rows` receives the size of the result. */
static bool count_rows(Join *join, JoinCounts *counts, size_t *rows) {
    bool *slots = arena_array(join->ctx, join->arena, bool, join->left_by.count + 1);
    Rows *strays = join->strays = arena_own(join->arena, rows_new(join->ctx, join->right->rows), rows_unref);
    if (!slots || !strays)
        return false;
    bool *on_left = slots + 1;
    size_t pairs = 0, unmatched = 0, repeated = 0;
    for (size_t row = 0; row < join->left->rows; row++) {
        if (!checkpoint(join->ctx, row, join->left->rows))
            return false;
        Range matches = matches_of(join, row);
        pairs += matches.end - matches.start;
        unmatched += matches.end == matches.start;
        repeated += matches.end - matches.start > 1;
        on_left[join->left_by.ids[row]] = true;
    }
    on_left[-1] = false;
    size_t count = 0;
    for (size_t row = 0; row < join->right->rows; row++) {
        strays->at[count] = (Row)row;
        count += !on_left[join->right_by.ids[row]];
    }
    strays->count = count;
    *counts = (JoinCounts){unmatched, count, repeated};
    *rows = pairs + (join->kind == JOIN_INNER ? 0 : unmatched) + (join->kind == JOIN_FULL ? count : 0);
    return true;
}

static bool pair_rows(const Join *join, Rows *left, Rows *right) {
    size_t next = 0;
    for (size_t row = 0; row < join->left->rows; row++) {
        if (!checkpoint(join->ctx, row, join->left->rows))
            return false;
        Range matches = matches_of(join, row);
        if (matches.start == matches.end && join->kind != JOIN_INNER) {
            left->at[next] = (Row)row;
            right->at[next++] = NO_ROW;
        }
        for (size_t i = matches.start; i < matches.end; i++) {
            left->at[next] = (Row)row;
            right->at[next++] = join->order[i];
        }
    }
    for (size_t i = 0; next < left->count; i++) {
        left->at[next] = NO_ROW;
        right->at[next++] = join->strays->at[i];
    }
    return true;
}

/* The last rows of a full join come from the right alone, and so do their keys. */
static bool add_stray_keys(const Join *join, Table *joined) {
    Context *ctx = join->ctx;
    for (size_t i = 0; i < join->key_count; i++) {
        const Column *left = joined->columns[join->keys[i].left];
        g_autoptr(Column) head = column_slice(ctx, left, 0, joined->rows - join->strays->count);
        g_autoptr(Column) tail = column_take(ctx, join->right->columns[join->keys[i].right], join->strays);
        g_autoptr(Column) whole = head && tail ? column_stack(ctx, (Column *[]){head, tail}, 2) : NULL;
        if (!table_set(ctx, joined, table_name(join->left, join->keys[i].left),
                       factor_settle_levels(ctx, whole, left)))
            return false;
    }
    return true;
}

static bool add_right_columns(const Join *join, Table *joined, const Rows *rows) {
    const Table *right = join->right;
    bool *is_key = arena_make(join->arena, bool, right->count);
    for (size_t i = 0; i < join->key_count; i++)
        is_key[join->keys[i].right] = true;
    for (size_t i = 0; i < right->count; i++)
        if (!is_key[i] && !table_add(join->ctx, joined, table_name(right, i),
                                     column_take(join->ctx, right->columns[i], rows)))
            return false;
    return true;
}

Table *table_join(Context *ctx, const Table *left, const Table *right, const JoinKey *keys, size_t key_count,
                  JoinKind kind, JoinCounts *counts) {
    g_autoptr(Arena) arena = arena_new();
    Join join = {ctx, arena, left, right, keys, key_count, kind};
    size_t rows;
    if (!index_rows(&join) || !count_rows(&join, counts, &rows) ||
        !table_fits(
            ctx, (double)rows, (double)(left->count + right->count - key_count),
            table_row_bytes(left) + table_row_bytes(right),
            "keys are repeated in both tables, so add a column to `on`, or `aggregate` one table first"))
        return NULL;
    g_autoptr(Rows) from_left = rows_new(ctx, rows);
    g_autoptr(Rows) from_right = rows_new(ctx, rows);
    if (!from_left || !from_right || !pair_rows(&join, from_left, from_right))
        return NULL;
    bool adds_strays = kind == JOIN_FULL && counts->right_unmatched > 0;
    g_autoptr(Table) joined = counts->left_repeated || adds_strays
                                  ? table_repeat(ctx, left, from_left)
                                  : table_take(ctx, left, rows == left->rows ? NULL : from_left);
    if (!joined || (adds_strays && !add_stray_keys(&join, joined)) ||
        !add_right_columns(&join, joined, from_right))
        return NULL;
    return g_steal_pointer(&joined);
}
