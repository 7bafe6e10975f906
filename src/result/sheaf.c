#include "result/sheaf.h"

#include "frame/builder.h"

static Table *stacked(Context *ctx, Arena *arena, Table *const *tables, size_t count) {
    return table_keep(arena, count == 1 ? table_ref(tables[0]) : table_stack(ctx, tables, count));
}

static const GroupedTable *find_table(const Sheaf *sheaf, const char *name) {
    for (size_t i = 0; i < sheaf->table_count; i++)
        if (text_equal(sheaf->tables[i].name, name))
            return &sheaf->tables[i];
    return NULL;
}

/* Leaves the groups of its rows to be filled in. */
static GroupedTable *add_table(Context *ctx, Sheaf *sheaf, const char *name, Table *const *tables,
                               size_t count) {
    Table *rows = stacked(ctx, sheaf->arena, tables, count);
    Rows *groups = rows ? arena_own(sheaf->arena, rows_new(ctx, rows->rows), rows_unref) : NULL;
    if (!groups)
        return NULL;
    GroupedTable *table = arena_push(sheaf->arena, sheaf->tables, sheaf->table_count);
    *table = (GroupedTable){arena_text(sheaf->arena, name), rows, groups};
    return table;
}

static bool add_aligned(Context *ctx, Sheaf *sheaf, Table *const *tables, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!tables[i])
            return true;
    sheaf->aligned = stacked(ctx, sheaf->arena, tables, count);
    if (!sheaf->aligned || count == 1)
        return sheaf->aligned;
    Rows *ids = rows_new(ctx, sheaf->aligned->rows);
    if (!ids)
        return false;
    for (size_t i = 0, row = 0; i < count; i++)
        for (size_t j = 0; j < tables[i]->rows; j++)
            ids->at[row++] = rows_at(tables[i]->ids, j);
    table_set_origin(sheaf->aligned, tables[0], ids);
    return true;
}

static bool bind_table(Context *ctx, Sheaf *sheaf, const char *name, Result *const *parts, size_t first,
                       size_t count) {
    g_autofree Table **tables = g_new(Table *, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += (tables[found] = result_find_table(parts[i], name)) != NULL;
    const GroupedTable *bound = add_table(ctx, sheaf, name, tables, found);
    for (size_t i = 0, row = 0; bound && i < count; i++) {
        const Table *table = result_find_table(parts[i], name);
        for (size_t j = 0; table && j < table->rows; j++)
            bound->groups->at[row++] = (Row)(first + i);
    }
    return bound;
}

static Table *values_table(Context *ctx, Result *const *parts, size_t count) {
    const Result *fullest = parts[0];
    for (size_t part = 1; part < count; part++)
        if (parts[part]->value_count > fullest->value_count)
            fullest = parts[part];
    if (fullest->value_count == 0)
        return table_new(count);
    g_autoptr(Builder) rows = builder_new(ctx, "");
    for (size_t i = 0; i < fullest->value_count; i++)
        builder_column(rows, fullest->values[i].name, fullest->values[i].value.type);
    for (size_t part = 0; part < count; part++)
        for (size_t i = 0; i < fullest->value_count; i++) {
            const Value *value = result_find_value(parts[part], fullest->values[i].name);
            builder_value(rows, value ? *value : value_number(NAN));
        }
    return builder_finish(rows);
}

static bool all_say(Result *const *parts, size_t count, const char *paragraph) {
    for (size_t part = 0; part < count; part++) {
        bool says = false;
        for (size_t i = 0; i < parts[part]->block_count; i++)
            says |= parts[part]->blocks[i].kind == BLOCK_TEXT &&
                    text_equal(parts[part]->blocks[i].text, paragraph);
        if (!says)
            return false;
    }
    return true;
}

static void add_remark(Sheaf *sheaf, size_t group, Warning remark) {
    *arena_push(sheaf->arena, sheaf->remarks, sheaf->remark_count) = (GroupRemark){
        group, {arena_text(sheaf->arena, remark.code), arena_text(sheaf->arena, remark.message)}};
}

static void bind_words(Sheaf *sheaf, Result *const *parts, size_t first, size_t count) {
    for (size_t i = 0; i < parts[0]->block_count; i++) {
        const Block *block = &parts[0]->blocks[i];
        if (block->kind == BLOCK_TEXT && all_say(parts, count, block->text))
            *arena_push(sheaf->arena, sheaf->said, sheaf->said_count) = arena_text(sheaf->arena, block->text);
    }
    for (size_t part = 0; part < count; part++) {
        for (size_t i = 0; i < parts[part]->note_count; i++)
            add_remark(sheaf, first + part, (Warning){NULL, parts[part]->notes[i]});
        for (size_t i = 0; i < parts[part]->warning_count; i++)
            add_remark(sheaf, first + part, parts[part]->warnings[i]);
    }
}

bool sheaf_bind(Context *ctx, Sheaf *sheaf, Result *const *parts, size_t first, size_t count) {
    *sheaf = (Sheaf){.arena = arena_new()};
    g_autofree Table **aligned = g_new(Table *, count);
    for (size_t part = 0; part < count; part++) {
        aligned[part] = parts[part]->aligned;
        for (size_t i = 0; i < parts[part]->table_count; i++) {
            const char *name = parts[part]->tables[i].name;
            if (!find_table(sheaf, name) && !bind_table(ctx, sheaf, name, parts, first, count))
                return false;
        }
    }
    bind_words(sheaf, parts, first, count);
    return (sheaf->values = table_keep(sheaf->arena, values_table(ctx, parts, count))) &&
           add_aligned(ctx, sheaf, aligned, count);
}

static bool join_table(Context *ctx, Sheaf *whole, const char *name, const Sheaf *sheaves, size_t count) {
    mem_auto Table **tables = mem_new(ctx, Table *, count);
    size_t found = 0;
    for (size_t i = 0; tables && i < count; i++) {
        const GroupedTable *table = find_table(&sheaves[i], name);
        if (table)
            tables[found++] = table->rows;
    }
    const GroupedTable *joined = tables ? add_table(ctx, whole, name, tables, found) : NULL;
    for (size_t i = 0, row = 0; joined && i < count; i++) {
        const GroupedTable *table = find_table(&sheaves[i], name);
        for (size_t j = 0; table && j < table->groups->count; j++)
            joined->groups->at[row++] = table->groups->at[j];
    }
    return joined;
}

bool sheaf_join(Context *ctx, Sheaf *whole, const Sheaf *sheaves, size_t count) {
    mem_auto Table **values = mem_new(ctx, Table *, 2 * count);
    if (!values)
        return false;
    Table **aligned = values + count;
    for (size_t i = 0; i < count; i++) {
        values[i] = sheaves[i].values;
        aligned[i] = sheaves[i].aligned;
        for (size_t j = 0; j < sheaves[i].table_count; j++) {
            const char *name = sheaves[i].tables[j].name;
            if (!find_table(whole, name) && !join_table(ctx, whole, name, sheaves, count))
                return false;
        }
    }
    return (whole->values = stacked(ctx, whole->arena, values, count)) &&
           add_aligned(ctx, whole, aligned, count);
}
