#include "multivar/row_names.h"

Column *row_names(Context *ctx, const Table *source, const Rows *rows) {
    const Column *labels = source->labels;
    if (labels && column_count_missing(labels) == 0)
        return column_take(ctx, labels, rows);
    size_t count = rows ? rows->count : source->rows;
    g_autoptr(Column) names = column_new(ctx, labels ? TYPE_FACTOR : TYPE_NUMBER, count);
    for (size_t i = 0; names && !labels && i < count; i++)
        names->numbers[i] = rows_at(rows, i) + 1.0;
    for (size_t i = 0; names && labels && i < count; i++) {
        Row row = rows_at(rows, i);
        Value name = column_missing(labels, row) ? value_number(row + 1.0) : column_value(labels, row);
        if (!column_set(ctx, names, i, value_text(value_label(name, &(NumberText){0}))))
            return NULL;
    }
    return g_steal_pointer(&names);
}

Column *level_names(Context *ctx, const Levels *levels) {
    Column *names = column_new_factor(ctx, levels, (size_t)levels->count);
    for (int32_t code = 0; names && code < levels->count; code++)
        names->codes[code] = code;
    return names;
}

const char *row_called(Arena *arena, const Column *names, size_t row) {
    Value name = column_value(names, row);
    return arena_printf(arena, name.text ? "row `%s`" : "row %s", value_label(name, &(NumberText){0}));
}
