#include "command/data/edit.h"

/* `name=summary`, or a summary alone, which is named as it was written. */
static bool add_summary(const Call *call, Table *table, const Node *item) {
    bool named = item->kind == NODE_PAIR;
    const char *name = named ? node_word(item->children[0]) : node_text(call->arena, item);
    if (!name || !*name)
        return refuse_at(call->ctx, item->span, "a name should come before `=`, as in [m=mean(x)]");
    if (table_find(table, name) != NO_COLUMN)
        return refuse_at(call->ctx, item->span,
                         "two columns would be called `%s`; give this one another name", name);
    return table_set(call->ctx, table, name,
                     column_ref(eval_summary(&call->scope, named ? item->children[1] : item)));
}

static bool run(Call *call) {
    const Groups *groups = call->scope.groups;
    g_autoptr(Table) table = groups ? table_take(call->ctx, groups->keys, NULL) : table_new(1);
    for (size_t i = 0; table && i < call->argument_count; i++) {
        size_t count;
        const Node *const *items = list_items(&call->arguments[i], &count);
        for (size_t j = 0; j < count; j++)
            if (!add_summary(call, table, items[j]))
                return false;
    }
    const char *rows = edit_count(call, scope_rows(&call->scope), "row");
    return call_give_table(call, g_steal_pointer(&table), arena_printf(call->arena, "Summarised %s", rows));
}

const Command aggregate_command = {
    .name = "aggregate",
    .usage = "[NAME=SUMMARY, ...]",
    .summary = "reduce the table to one row for each group",
    .syntax = SYNTAX_NAMED,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE | GROUPED,
    .takes = TAKES_COLUMNS,
    .run = run,
};
