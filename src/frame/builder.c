#include "frame/builder.h"

#include <string.h>

enum { FIRST_ROOM = 8 };

struct Builder {
    Context *ctx;
    Table *table; /* its columns are as long as the room that there is */
    size_t room, next_column;
    bool failed;
};

Builder *builder_new(Context *ctx, const char *columns) {
    Builder *builder = g_new(Builder, 1);
    *builder = (Builder){.ctx = ctx, .table = table_new(0), .room = FIRST_ROOM};
    while (*columns) {
        char name[64];
        size_t length = strcspn(columns, ": ");
        g_strlcpy(name, columns, MIN(length + 1, sizeof name));
        builder_column(builder, name, columns[length] == ':' ? TYPE_FACTOR : TYPE_NUMBER);
        columns += strcspn(columns, " ");
        columns += strspn(columns, " ");
    }
    return builder;
}

void builder_free(Builder *builder) {
    if (builder)
        table_unref(builder->table);
    g_free(builder);
}

void builder_column(Builder *builder, const char *name, ColumnType type) {
    builder->failed |=
        !table_add(builder->ctx, builder->table, name, column_new(builder->ctx, type, builder->room));
}

static bool grow(Builder *builder) {
    Table *table = builder->table;
    builder->room *= 4;
    for (size_t i = 0; i < table->count; i++) {
        Column *old = table->columns[i];
        Column *larger = column_lengthened(builder->ctx, old, builder->room);
        if (!larger)
            return false;
        column_unref(old);
        table->columns[i] = larger;
    }
    return true;
}

void builder_value(Builder *builder, Value value) {
    Table *table = builder->table;
    builder->failed = builder->failed || (table->rows == builder->room && !grow(builder)) ||
                      !column_set(builder->ctx, table->columns[builder->next_column], table->rows, value);
    if (!builder->failed && ++builder->next_column == table->count) {
        builder->next_column = 0;
        table->rows++;
    }
}

void builder_text(Builder *builder, const char *text) {
    builder_value(builder, value_text(text));
}

void builder_array(Builder *builder, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        builder_value(builder, value_number(numbers[i]));
}

void builder_end_row(Builder *builder) {
    while (builder->next_column > 0 && !builder->failed)
        builder_value(builder, value_number(NAN));
}

Table *builder_finish(Builder *builder) {
    builder_end_row(builder);
    if (builder->failed)
        return NULL;
    Table *table = g_steal_pointer(&builder->table);
    table->origin->rows = table->rows;
    for (size_t i = 0; i < table->count; i++)
        table->columns[i]->length = table->rows;
    return table;
}
