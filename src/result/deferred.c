#include "result/deferred.h"

#include "base/text.h"

Table *deferred_outline(Context *ctx, const char *key_name, const Column *keys, const Column *names) {
    g_autoptr(Table) outline = table_new(keys->length);
    g_autoptr(Column) blank = column_filled(ctx, value_number(NAN), keys->length);
    if (!blank || !table_set(ctx, outline, key_name, column_ref(keys)))
        return NULL;
    for (size_t i = 0; i < names->length; i++)
        if (!table_add(ctx, outline, value_label(column_value(names, i), &(NumberText){0}),
                       column_ref(blank)))
            return NULL;
    return g_steal_pointer(&outline);
}

void result_defer_table(Result *result, DeferredTable table) {
    *arena_push(result->arena, result->deferred, result->deferred_count) = table;
}

const DeferredTable *result_find_deferred(const Result *result, const char *name) {
    for (size_t i = 0; i < result->deferred_count; i++)
        if (text_equal(result->deferred[i].name, name))
            return &result->deferred[i];
    return NULL;
}

Value deferred_value(const DeferredTable *table, size_t row, size_t position) {
    return position == 0 ? column_value(table->outline->columns[0], row)
                         : value_number(table->cell(table->source, row, position - 1));
}

Table *deferred_make(Context *ctx, const DeferredTable *table) {
    const Table *outline = table->outline;
    if (!table_fits(ctx, (double)outline->rows, (double)outline->count, table_row_bytes(outline),
                    "read single cells of it, by their row and column"))
        return NULL;
    g_autoptr(Table) made = table_select(ctx, outline, &(size_t){0}, 1, NULL);
    for (size_t position = 1; made && position < outline->count; position++) {
        double *cells = table_add_numbers(ctx, made, table_name(outline, position));
        if (!cells || !context_progress(ctx, position, outline->count))
            return NULL;
        for (size_t row = 0; row < outline->rows; row++)
            cells[row] = table->cell(table->source, row, position - 1);
    }
    return g_steal_pointer(&made);
}
