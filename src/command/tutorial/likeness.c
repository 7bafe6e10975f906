#include "command/tutorial/likeness.h"

#include "base/text.h"
#include "result/figure.h"

#include <stdlib.h>

static const double RELATIVE_TOLERANCE = 1e-6;
static const double NOISE = 1e-10; /* of a column's largest number: below it, a cell may be rounding error */

static bool is_within(Value got, Value wanted, double noise) {
    if (got.text || wanted.text)
        return g_strcmp0(got.text, wanted.text) == 0;
    if (!isfinite(got.number) || !isfinite(wanted.number))
        return got.number == wanted.number || (isnan(got.number) && isnan(wanted.number));
    return fabs(got.number - wanted.number) <= RELATIVE_TOLERANCE * fabs(wanted.number) + noise;
}

bool like_value(Value got, Value wanted) {
    return is_within(got, wanted, 0);
}

/* Of one type; missing values go first. */
static int compare_values(const void *left, const void *right) {
    const Value *a = left, *b = right;
    if (value_missing(*a) || value_missing(*b))
        return value_missing(*b) - value_missing(*a);
    return a->text ? strcmp(a->text, b->text) : (a->number > b->number) - (a->number < b->number);
}

static const Value *cells_of(Context *ctx, Arena *arena, const Column *column, bool sorted) {
    Value *cells = arena_array(ctx, arena, Value, column->length);
    for (size_t row = 0; cells && row < column->length; row++)
        cells[row] = column_value(column, row);
    if (cells && sorted)
        qsort(cells, column->length, sizeof *cells, compare_values);
    return cells;
}

static bool like_cells(Context *ctx, const Column *got, const Column *wanted, bool any_order) {
    if (!got || got->type != wanted->type || got->length != wanted->length)
        return false;
    g_autoptr(Arena) arena = arena_new();
    const Value *got_cells = cells_of(ctx, arena, got, any_order);
    const Value *wanted_cells = cells_of(ctx, arena, wanted, any_order);
    if (!got_cells || !wanted_cells)
        return false;
    Extent extent = extent_of(wanted->numbers, wanted->type == TYPE_FACTOR ? 0 : wanted->length);
    double noise = NOISE * fmax(0, fmax(-extent.low, extent.high));
    for (size_t row = 0; row < wanted->length; row++)
        if (!is_within(got_cells[row], wanted_cells[row], noise))
            return false;
    return true;
}

/* Levels that only one of them has take no part. */
static bool like_order(const Levels *got, const Levels *wanted) {
    int32_t last = NO_LEVEL;
    for (int32_t code = 0; code < wanted->count; code++) {
        int32_t place = levels_find(got, levels_text(wanted, code));
        if (place == NO_LEVEL)
            continue;
        if (last != NO_LEVEL && place < last)
            return false;
        last = place;
    }
    return true;
}

bool like_column(Context *ctx, const Column *got, const Column *wanted) {
    return got == wanted || (like_cells(ctx, got, wanted, false) &&
                             (wanted->type != TYPE_FACTOR ||
                              (got->coding == wanted->coding && like_order(got->levels, wanted->levels))));
}

/* These columns of results repeat the statement's own words: `a:b` is `b:a`. */
static bool is_spelling(const char *name, const Column *column) {
    static const char *const names[] = {"term", "column", "model", "restriction", "text", NULL};
    return column->type == TYPE_FACTOR && g_strv_contains(names, name);
}

/* A column may be named after an expression too, so one that is not found by name is taken by position. */
static bool like_table(Context *ctx, const Table *got, const Table *wanted) {
    if (!got || got->rows != wanted->rows || got->count != wanted->count)
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        const char *name = table_name(wanted, i);
        const Column *named = table_column(got, name);
        if (!is_spelling(name, wanted->columns[i]) &&
            !like_cells(ctx, named ? named : got->columns[i], wanted->columns[i], true))
            return false;
    }
    return true;
}

/* A bit for each kind: a smoother is in no table. */
static unsigned marks_drawn(const Result *result) {
    unsigned kinds = 0;
    for (size_t i = 0; i < result->block_count; i++) {
        const Figure *figure = result->blocks[i].figure;
        for (size_t panel = 0; figure && panel < figure->panel_count; panel++)
            for (size_t marks = 0; marks < figure->panels[panel].mark_count; marks++)
                kinds |= 1U << figure->panels[panel].marks[marks].kind;
    }
    return kinds;
}

/* Some tables, such as a cross-table's percentages, are only printed. */
static bool prints_table(Context *ctx, const Result *got, const Table *wanted) {
    for (size_t i = 0; i < got->block_count; i++)
        if (like_table(ctx, got->blocks[i].table, wanted))
            return true;
    return false;
}

bool like_result(Context *ctx, const Result *got, const Result *wanted) {
    if (wanted->value_count + wanted->table_count == 0 && !text_equal(got->command, wanted->command))
        return false;
    for (size_t i = 0; i < wanted->value_count; i++) {
        Value value = wanted->values[i].value;
        const Value *found = result_find_value(got, wanted->values[i].name);
        bool is_wording = value.text && wanted->value_count > 1; /* such as a formula */
        if (!is_wording && !(found && like_value(*found, value)))
            return false;
    }
    for (size_t i = 0; i < wanted->table_count; i++)
        if (!like_table(ctx, result_find_table(got, wanted->tables[i].name), wanted->tables[i].table))
            return false;
    for (size_t i = 0; i < wanted->block_count; i++)
        if (wanted->blocks[i].table && !prints_table(ctx, got, wanted->blocks[i].table))
            return false;
    return (marks_drawn(wanted) & ~marks_drawn(got)) == 0;
}
