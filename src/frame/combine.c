/* Making one column from the cells of several. */
#include "frame/column.h"

#include "base/parallel.h"
#include "frame/factor.h"

#include <string.h>

static bool is_blank(const Column *column) {
    size_t row = 0;
    while (row < column->length && column_missing(column, row))
        row++;
    return row == column->length;
}

size_t column_misfit(Column *const *parts, size_t count, size_t *leader) {
    size_t filled = 0;
    while (filled < count && is_blank(parts[filled]))
        filled++;
    *leader = filled == count || parts[filled]->type == parts[0]->type ? 0 : filled;
    for (size_t i = filled; i < count; i++)
        if (parts[i]->type != parts[*leader]->type && !is_blank(parts[i]))
            return i;
    return count;
}

static bool has_levels(const Levels *levels, const Levels *wanted) {
    for (int32_t code = 0; wanted && wanted != levels && code < wanted->count; code++)
        if (levels_find(levels, levels_text(wanted, code)) == NO_LEVEL)
            return false;
    return true;
}

/* An empty column that can hold the cells of all the parts. */
static Column *column_for_parts(Context *ctx, Column *const *parts, size_t count, size_t length) {
    size_t leader;
    size_t misfit = column_misfit(parts, count, &leader);
    if (misfit < count)
        return refuse_null(ctx,
                           "a %s and a %s cannot share a column; convert one with number(), text() or date()",
                           type_name(parts[leader]->type), type_name(parts[misfit]->type));
    g_autoptr(Column) column = column_new_like(ctx, parts[leader], length);
    const Levels *first = parts[leader]->levels;
    for (size_t i = 0; column && first && i < count; i++) {
        column->mixed |= parts[i]->mixed;
        if (!numerals_merge(ctx, &column->numerals, parts[i]->numerals))
            return NULL;
        if (column->levels == first && !has_levels(first, parts[i]->levels)) {
            levels_unref(column->levels);
            if (!(column->levels = levels_copy(ctx, first)))
                return NULL;
        }
        if (column->levels != first && parts[i]->levels &&
            !levels_add_all(ctx, column->levels, parts[i]->levels))
            return NULL;
    }
    return g_steal_pointer(&column);
}

/* A part in the type and levels of the whole, so that its cells can be copied as they are. */
static Column *conform(Context *ctx, const Column *whole, const Column *part) {
    if (part->type != whole->type)
        return column_filled(ctx, (Value){whole->type, NAN, NULL}, part->length);
    return part->levels == whole->levels ? column_ref(part) : factor_relevel(ctx, part, whole->levels);
}

static bool copy_part(Context *ctx, Column *whole, size_t offset, const Column *part) {
    g_autoptr(Column) cells = conform(ctx, whole, part);
    if (cells && whole->type == TYPE_FACTOR)
        memcpy(whole->codes + offset, cells->codes, cells->length * sizeof *cells->codes);
    else if (cells)
        memcpy(whole->numbers + offset, cells->numbers, cells->length * sizeof *cells->numbers);
    return cells && context_continue(ctx);
}

Column *column_put(Context *ctx, const Column *base, const Rows *rows, const Column *cells) {
    Column *const parts[] = {(Column *)base, (Column *)cells};
    g_autoptr(Column) column = column_for_parts(ctx, parts, 2, base->length);
    g_autoptr(Column) put = column && copy_part(ctx, column, 0, base) ? conform(ctx, column, cells) : NULL;
    if (!put)
        return NULL;
    for (size_t i = 0; i < put->length; i++)
        if (column->type == TYPE_FACTOR)
            column->codes[rows_at(rows, i)] = put->codes[i];
        else
            column->numbers[rows_at(rows, i)] = put->numbers[i];
    return g_steal_pointer(&column);
}

Column *column_stack(Context *ctx, Column *const *parts, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i]->length;
    g_autoptr(Column) column = column_for_parts(ctx, parts, count, length);
    for (size_t i = 0, offset = 0; column && i < count; offset += parts[i++]->length)
        if (!copy_part(ctx, column, offset, parts[i]))
            return NULL;
    return g_steal_pointer(&column);
}

typedef struct {
    Column **parts;
    size_t count;
    Column *whole;
} Weave;

/* A few rows at a time, so that the cache lines being written stay in the cache. */
static void weave_range(void *data, Range range) {
    enum { TILE = 32 };
    Weave weave = *(Weave *)data;
    for (size_t start = range.start; start < range.end; start += TILE)
        for (size_t i = 0; i < weave.count; i++) {
            const Column *part = weave.parts[i];
            for (size_t row = start; row < MIN(start + TILE, range.end); row++)
                if (part->type == TYPE_FACTOR)
                    weave.whole->codes[row * weave.count + i] = part->codes[row];
                else
                    weave.whole->numbers[row * weave.count + i] = part->numbers[row];
        }
}

Column *column_interleave(Context *ctx, Column *const *parts, size_t count) {
    g_autoptr(Arena) arena = arena_new();
    size_t rows = parts[0]->length;
    g_autoptr(Column) column = column_for_parts(ctx, parts, count, rows * count);
    Weave weave = {column ? arena_array(ctx, arena, Column *, count) : NULL, count, column};
    for (size_t i = 0; weave.parts && i < count; i++)
        if (!(weave.parts[i] = column_keep(arena, conform(ctx, column, parts[i]))))
            return NULL;
    return weave.parts && parallel_rows(ctx, rows, 0.5 * (double)count, weave_range, &weave)
               ? g_steal_pointer(&column)
               : NULL;
}
