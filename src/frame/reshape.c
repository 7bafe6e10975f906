#include "frame/reshape.h"

#include "base/text.h"
#include "frame/factor.h"
#include "frame/groups.h"

/* The values of all the columns, row by row. */
static Column *values_by_row(Context *ctx, const Table *measures) {
    size_t leader;
    size_t misfit = column_misfit(measures->columns, measures->count, &leader);
    if (misfit < measures->count)
        return refuse_null(
            ctx,
            "`%s` is a %s and `%s` is a %s, so their values cannot share a column; leave one out, "
            "or convert it with number() or text()",
            table_name(measures, leader), type_name(measures->columns[leader]->type),
            table_name(measures, misfit), type_name(measures->columns[misfit]->type));
    g_autoptr(Column) values = column_interleave(ctx, measures->columns, measures->count);
    return factor_settle_levels(ctx, values, measures->columns[leader]);
}

/* The names of the columns, over and over, with levels in their order. */
static Column *cycle_names(Context *ctx, const Table *measures, size_t times) {
    Column *names = column_new_factor(ctx, measures->names, times * measures->count);
    if (!names)
        return NULL;
    names->ordered = true;
    for (size_t row = 0; row < names->length; row += measures->count)
        for (size_t i = 0; i < measures->count; i++)
            names->codes[row + i] = (int32_t)i;
    return names;
}

static Table *take_afresh(Context *ctx, const Table *table, const Rows *rows) {
    g_autoptr(Table) fresh = table_new(rows->count);
    for (size_t i = 0; i < table->count; i++)
        if (!table_set(ctx, fresh, table_name(table, i), column_take(ctx, table->columns[i], rows)))
            return NULL;
    return g_steal_pointer(&fresh);
}

Table *table_long(Context *ctx, const Table *fixed, const Table *measures, const char *names,
                  const char *values) {
    if (!table_fits(ctx, (double)fixed->rows * (double)measures->count, (double)fixed->count + 2,
                    table_row_bytes(fixed) + sizeof(int32_t) +
                        (double)column_cell_bytes(measures->columns[0]),
                    "first `drop` the columns that you do not need"))
        return NULL;
    g_autoptr(Column) cells = values_by_row(ctx, measures);
    g_autoptr(Rows) rows = cells ? rows_new(ctx, cells->length) : NULL;
    if (!rows)
        return NULL;
    for (size_t row = 0; row < fixed->rows; row++)
        for (size_t i = 0; i < measures->count; i++)
            rows->at[row * measures->count + i] = (Row)row;
    g_autoptr(Table) table = take_afresh(ctx, fixed, rows);
    if (!table || !table_set(ctx, table, names, cycle_names(ctx, measures, fixed->rows)) ||
        !table_set(ctx, table, values, column_ref(cells)))
        return NULL;
    return g_steal_pointer(&table);
}

/* A factor whose levels can name columns: all occur, and no row lacks one. */
static Column *column_names_from(Context *ctx, const char *title, const Column *names) {
    size_t missing = column_count_missing(names);
    if (missing)
        return refuse_null(
            ctx,
            "`%s` is missing in %zu row%s, and a column needs a name; fill it in with `let`, or "
            "add `if !missing(%s)`",
            title, missing, text_plural(missing), title);
    g_autoptr(Column) factor = factor_of(ctx, names);
    return factor ? factor_drop_unused(ctx, factor) : NULL;
}

static bool add_named(Context *ctx, Table *table, const char *title, const char *name, Column *column) {
    if (table_find(table, name) == NO_COLUMN)
        return table_set(ctx, table, name, column);
    column_unref(column);
    return refuse(ctx, "`%s` has the value `%s`, which is already the name of a column; change one of them",
                  title, name);
}

typedef struct {
    const Table *fixed;
    const Rows *rows;
    const Levels *names;
    const Column *cells; /* the values, and then the fill */
    const Row *line_of;  /* each row's row in the result */
    size_t lines;
    const uint32_t *order, *starts; /* the rows with each name */
    Column **columns;
} Widening;

static bool refuse_duplicate(Context *ctx, const Widening *job, int32_t name, Row first, Row second) {
    enum { MOST_SHOWN = 4 };
    g_autoptr(GString) place = g_string_new(NULL);
    for (size_t i = 0; i < MIN(job->fixed->count, MOST_SHOWN); i++)
        g_string_append_printf(
            place, "%s%s = %s", i ? ", " : " where ", table_name(job->fixed, i),
            value_label_or_na(column_value(job->fixed->columns[i], first), &(NumberText){0}));
    return refuse(ctx,
                  "rows %u and %u both give a value for `%s`%s%s; combine them with `aggregate`, or add a "
                  "column that tells them apart",
                  rows_at(job->rows, first) + 1, rows_at(job->rows, second) + 1,
                  levels_text(job->names, name), place->str, job->fixed->count > MOST_SHOWN ? ", …" : "");
}

static bool spread_name(Context *ctx, void *data, size_t name) {
    const Widening *job = data;
    g_autoptr(Rows) sources = rows_new(ctx, job->lines);
    if (!sources)
        return false;
    Row fill = (Row)job->fixed->rows;
    for (size_t line = 0; line < sources->count; line++)
        sources->at[line] = fill;
    for (size_t i = job->starts[name]; i < job->starts[name + 1]; i++) {
        Row row = job->order[i];
        Row *source = &sources->at[job->line_of[row]];
        if (*source != fill)
            return refuse_duplicate(ctx, job, (int32_t)name, *source, row);
        *source = row;
    }
    return (job->columns[name] = column_take(ctx, job->cells, sources));
}

/* Numbers the distinct rows as first seen, in `line_of`, and returns the first of each. */
static Rows *find_lines(Context *ctx, const Table *fixed, Row *line_of) {
    g_autoptr(Arena) arena = arena_new();
    Grouping by;
    Row *seen_as =
        groups_number(ctx, arena, fixed, true, &by) ? arena_array(ctx, arena, Row, by.count) : NULL;
    Rows *firsts = seen_as ? rows_new(ctx, MIN(by.count, by.rows)) : NULL;
    if (!firsts)
        return NULL;
    Row lines = 0;
    for (size_t row = 0; row < by.rows; row++) {
        Row *line = &seen_as[by.ids ? by.ids[row] : 0];
        if (*line == 0) {
            firsts->at[lines] = (Row)row;
            *line = ++lines;
        }
        line_of[row] = *line - 1;
    }
    firsts->count = lines;
    return firsts;
}

static Column *values_then_fill(Context *ctx, Spread spread) {
    g_autoptr(Column) fill = column_filled(ctx, spread.fill, 1);
    g_autoptr(Column) cells = fill ? column_stack(ctx, (Column *[]){(Column *)spread.values, fill}, 2) : NULL;
    return factor_settle_levels(ctx, cells, spread.values);
}

Table *table_wide(Context *ctx, const Table *fixed, Spread spread) {
    g_autoptr(Column) names = column_names_from(ctx, spread.title, spread.names);
    mem_auto Row *line_of = names ? mem_new(ctx, Row, fixed->rows) : NULL;
    g_autoptr(Rows) firsts = line_of ? find_lines(ctx, fixed, line_of) : NULL;
    if (!firsts)
        return NULL;
    size_t count = (size_t)names->levels->count;
    if (!table_fits(ctx, (double)firsts->count, (double)(fixed->count + count),
                    table_row_bytes(fixed) + (double)(count * column_cell_bytes(spread.values)),
                    "all the other columns together identify a row, so `drop` those that should not"))
        return NULL;
    g_autoptr(Column) cells = values_then_fill(ctx, spread);
    mem_auto uint32_t *order = cells ? mem_new(ctx, uint32_t, fixed->rows) : NULL;
    mem_auto uint32_t *starts =
        order ? partition_rows(ctx, (Grouping){fixed->rows, count, names->codes}, order) : NULL;
    mem_auto Column **columns = starts ? mem_new0(ctx, Column *, count) : NULL;
    g_autoptr(Table) table = columns ? take_afresh(ctx, fixed, firsts) : NULL;
    if (!table)
        return NULL;
    Widening job = {fixed, spread.rows, names->levels, cells, line_of, firsts->count, order, starts, columns};
    bool ok = parallel_for(ctx, count, 2.0 * (double)count * (double)job.lines, spread_name, &job);
    for (size_t i = 0; i < count; i++) {
        ok = ok &&
             add_named(ctx, table, spread.title, levels_text(job.names, (int32_t)i), column_ref(columns[i]));
        column_unref(columns[i]);
    }
    return ok ? g_steal_pointer(&table) : NULL;
}

static bool require_distinct(Context *ctx, const char *title, const Column *names) {
    mem_auto size_t *counts = factor_counts(ctx, names);
    for (size_t row = 0; counts && row < names->length; row++)
        if (counts[names->codes[row]] > 1)
            return refuse(
                ctx,
                "`%s` is `%s` in %zu rows, and each must name a column of its own; combine them with "
                "`aggregate`, or choose other names",
                title, column_value(names, row).text, counts[names->codes[row]]);
    return counts;
}

Table *table_transpose(Context *ctx, const Table *measures, const char *title, const Column *names) {
    g_autoptr(Column) headings = column_names_from(ctx, title, names);
    if (!headings || !require_distinct(ctx, title, headings) ||
        !table_fits(ctx, (double)measures->count, (double)measures->rows + 1,
                    (double)(measures->rows * column_cell_bytes(measures->columns[0])),
                    "`filter` the rows first"))
        return NULL;
    g_autoptr(Column) cells = values_by_row(ctx, measures);
    g_autoptr(Table) table = table_new(measures->count);
    if (!cells || !table_set(ctx, table, "column", cycle_names(ctx, measures, 1)))
        return NULL;
    for (size_t row = 0; row < measures->rows; row++)
        if (!add_named(ctx, table, title, column_value(headings, row).text,
                       column_slice(ctx, cells, row * table->rows, table->rows)) ||
            !context_progress(ctx, row, measures->rows))
            return NULL;
    return g_steal_pointer(&table);
}
