#include "command/data/edit.h"
#include "frame/factor.h"

static void note_gaps(const Call *call, const Table *stacked, Table *const *parts, size_t count) {
    const char **names = NULL;
    size_t gaps = 0;
    for (size_t i = 0; i < stacked->count; i++) {
        size_t part = 0;
        while (part < count && table_column(parts[part], table_name(stacked, i)))
            part++;
        if (part < count)
            *arena_push(call->arena, names, gaps) = table_name(stacked, i);
    }
    g_autofree char *list = text_list(names, gaps, "`", "or");
    if (gaps)
        result_note(call->result, "Some tables lack %s, so their rows have missing values there.", list);
}

/* The one whose order of levels counts; NULL if no table has a factor of that name. */
static const Column *first_factor(Table *const *parts, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        const Column *column = table_column(parts[i], name);
        if (column && column->type == TYPE_FACTOR)
            return column;
    }
    return NULL;
}

static bool run(Call *call) {
    size_t count = call->argument_count + 1;
    Table **parts = arena_make(call->arena, Table *, count);
    for (size_t i = 0; i < count; i++) {
        if (!(parts[i] = i ? edit_other_table(call, call->arguments[i - 1]) : (Table *)edit_source(call)))
            return false;
    }
    g_autoptr(Table) table = table_stack(call->ctx, parts, count);
    if (!table)
        return context_place(call->ctx,
                             (Span){call->arguments[0]->span.start, call->arguments[count - 2]->span.end});
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table_name(table, i);
        if (!table_set(call->ctx, table, name,
                       factor_settle_levels(call->ctx, table->columns[i], first_factor(parts, count, name))))
            return false;
    }
    note_gaps(call, table, parts, count);
    const char *added = edit_count(call, table->rows - parts[0]->rows, "row");
    return edit_give_labelled(call, g_steal_pointer(&table), arena_printf(call->arena, "Added %s", added));
}

const Command append_command = {
    .name = "append",
    .usage = "TABLES",
    .summary = "add the rows of other tables, matching columns by name",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_RESULTS,
    .run = run,
};
