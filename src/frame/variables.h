/* A table as the numeric layer takes it. Both live in the arena, and borrow from the table. */
#pragma once

#include "frame/table.h"
#include "numeric/comoments.h"

/* A factor has no numbers, and so is NULL. */
static inline Variables table_variables(Arena *arena, const Table *table) {
    const double **columns = arena_make(arena, const double *, table->count);
    for (size_t j = 0; j < table->count; j++)
        columns[j] = table->columns[j]->numbers;
    return (Variables){columns, table->count, table->rows};
}

static inline const char **table_names(Arena *arena, const Table *table) {
    const char **names = arena_make(arena, const char *, table->count);
    for (size_t j = 0; j < table->count; j++)
        names[j] = table_name(table, j);
    return names;
}
