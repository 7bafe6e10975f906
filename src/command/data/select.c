/* `select` and `drop`. */
#include "command/data/edit.h"

/* Naming the row labels makes them an ordinary column, which can then be kept or dropped. */
static Table *with_labels_if_named(const Call *call) {
    const Table *table = call->scope.table;
    for (size_t i = 0; table->labels && i < call->argument_count; i++) {
        const Node *node = call->arguments[i];
        if (g_strcmp0(node_word(node->kind == NODE_UNARY ? node->children[0] : node), table->labels_name) ==
            0)
            return table_unlabel(call->ctx, table);
    }
    return table_ref(table);
}

/* The chosen columns that meet `where=`. */
static bool choose(Call *call, Choice *choice) {
    const Command *command = call->statement->command;
    const Node *where = option_node(call, "where");
    if (call->argument_count == 0 && !where)
        return refuse(call->ctx, "no columns are named; write `%s %s`", command->name, command->usage);
    if (!(call->scope.table = table_keep(call->arena, with_labels_if_named(call))) ||
        !choice_resolve(&call->scope, call->arguments, call->argument_count, ANY_TYPE, command->name, choice))
        return false;
    if (where && !edit_share_calls(call, where))
        return false;
    size_t kept = 0;
    for (size_t i = 0; where && i < choice->count; i++) {
        Scope scope = call->scope;
        scope.dot = table_name(scope.table, choice->at[i]);
        Value meets;
        if (!eval_value(&scope, where, &meets) || !context_progress(call->ctx, i, choice->count))
            return false;
        if (meets.type != TYPE_NUMBER)
            return refuse_at(call->ctx, where->span, "`where` needs a condition, such as sum(.) > 0");
        if (fabs(meets.number) > 0)
            choice->at[kept++] = choice->at[i];
    }
    choice->count = where ? kept : choice->count;
    return true;
}

static bool give(Call *call, Choice kept) {
    const Table *table = call->scope.table;
    edit_note_condition(call);
    return call_give_table(
        call, table_select(call->ctx, table, kept.at, kept.count, call->scope.rows),
        arena_printf(call->arena, "Removed %s", edit_count(call, table->count - kept.count, "column")));
}

static bool run_select(Call *call) {
    Choice choice;
    return choose(call, &choice) && give(call, choice);
}

static bool run_drop(Call *call) {
    Choice choice;
    return edit_forbid_condition(call, "removes whole columns; to remove rows, use `filter`") &&
           choose(call, &choice) && give(call, edit_complement(call, call->scope.table, choice));
}

static const Option options[] = {
    {"where", OPTION_EXPRESSION, .summary = "only the chosen columns that meet this, with . for each"},
    {0},
};

const Command select_command = {
    .name = "select",
    .usage = "COLUMNS",
    .summary = "keep some columns, in the order given",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run_select,
};

const Command drop_command = {
    .name = "drop",
    .usage = "COLUMNS",
    .summary = "remove some columns",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run_drop,
};
