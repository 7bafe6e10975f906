#include "command/data/edit.h"

static const char *name_in(const Call *call, const Node *node) {
    const char *name = node_word(node);
    if (name && *name)
        return name;
    return refuse_null_at(call->ctx, node->span,
                          "`%s` is not a name; write `rename old=new`, with backticks round an unusual name",
                          node_text(call->arena, node));
}

/* For each column, the node of its new name or NULL. */
static const Node **new_names(const Call *call, const Table *table) {
    const Node **names = arena_make(call->arena, const Node *, table->count);
    for (size_t i = 0; i < call->argument_count; i++) {
        const Node *const *pair = call->arguments[i]->children;
        const char *old = name_in(call, pair[0]);
        size_t position = old && name_in(call, pair[1]) ? table_require(call->ctx, table, old) : NO_COLUMN;
        if (position != NO_COLUMN && !names[position]) {
            names[position] = pair[1];
            continue;
        }
        if (position != NO_COLUMN)
            refuse(call->ctx, "`%s` is renamed twice; give it one new name", old);
        context_place(call->ctx, pair[0]->span);
        return NULL;
    }
    return names;
}

static bool run(Call *call) {
    const Table *before =
        edit_forbid_condition(call, "changes whole columns; remove the `if`") ? edit_source(call) : NULL;
    const Node **names = before ? new_names(call, before) : NULL;
    Table *table = names ? table_keep(call->arena, table_on_rows(call->ctx, before, NULL)) : NULL;
    if (!table)
        return false;
    for (size_t i = 0; i < before->count; i++) {
        const char *name = names[i] ? node_word(names[i]) : table_name(before, i);
        size_t earlier = table_find(table, name);
        if (earlier != NO_COLUMN)
            return refuse_at(
                call->ctx, names[names[i] ? i : earlier]->span,
                "two columns would be called `%s`; choose another name, or `drop` the other first", name);
        if (!table_set(call->ctx, table, name, column_ref(before->columns[i])))
            return false;
    }
    return call_give_table(
        call, call->scope.table->labels ? table_label_by(call->ctx, table, 0) : table_ref(table),
        arena_printf(call->arena, "Renamed %s", edit_count(call, call->argument_count, "column")));
}

const Command rename_command = {
    .name = "rename",
    .usage = "OLD=NEW ...",
    .summary = "give columns new names",
    .syntax = SYNTAX_PAIRS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .run = run,
};
