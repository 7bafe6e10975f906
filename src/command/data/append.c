#include "command/data/edit.h"
#include "frame/factor.h"
#include "lang/reference.h"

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

static bool run(Call *call) {
    size_t count = call->argument_count + 1;
    Table **parts = arena_make(call->arena, Table *, count);
    for (size_t i = 0; i < count; i++) {
        const Table *part = i ? reference_table(&call->scope, call->arguments[i - 1]) : edit_source(call);
        if (!(parts[i] = table_keep(call->arena, table_unlabel(call->ctx, part))))
            return false;
    }
    g_autoptr(Table) table = table_stack(call->ctx, parts, count);
    if (!table)
        return context_place(call->ctx,
                             (Span){call->arguments[0]->span.start, call->arguments[count - 2]->span.end});
    for (size_t i = 0; i < parts[0]->count; i++)
        if (!table_set(call->ctx, table, table_name(parts[0], i),
                       factor_settle_levels(call->ctx, table->columns[i], parts[0]->columns[i])))
            return false;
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
