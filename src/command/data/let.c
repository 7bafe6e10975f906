#include "command/call.h"

/* With `if`, the other rows keep what they had, or are missing in a new column. */
static Column *new_column(const Call *call, const char *name) {
    Scope scope = call->scope;
    scope.dot = name;
    const Column *cells = eval_column(&scope, call->statement->value);
    if (cells && scope.groups) {
        g_autoptr(Rows) grouped = rows_new(call->ctx, cells->length);
        for (size_t row = 0; grouped && row < cells->length; row++)
            grouped->at[row] = scope.groups->by.ids[row] < 0 ? NO_ROW : (Row)row;
        cells = grouped ? column_keep(call->arena, column_take(call->ctx, cells, grouped)) : NULL;
    }
    if (!cells || !scope.rows)
        return column_ref(cells);
    const Column *old = table_column(scope.table, name);
    if (!old &&
        !(old = column_keep(call->arena, column_filled(call->ctx, value_number(NAN), scope.table->rows))))
        return NULL;
    Column *column = column_put(call->ctx, old, scope.rows, cells);
    if (!column)
        context_prefix(call->ctx, "in `%s`, ", name);
    return column;
}

static bool set_column(const Call *call, Table *table, const char *name) {
    Column *column = new_column(call, name);
    if (!column || !table->labels || !text_equal(table->labels_name, name))
        return table_set(call->ctx, table, name, column);
    table_set_labels(table, name, column);
    return true;
}

static bool run(Call *call) {
    const Table *before = call->scope.table;
    g_autoptr(Table) table = table_take(call->ctx, before, NULL);
    if (!table)
        return false;
    const char *name =
        call->argument_count == 1 && call->arguments[0]->kind == NODE_NAME ? call->arguments[0]->name : NULL;
    if (name)
        return set_column(call, table, name) && call_give_table(call, g_steal_pointer(&table), NULL);
    Choice choice;
    if (!choice_resolve(&call->scope, call->arguments, call->argument_count, ANY_TYPE, "let", &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        if (!set_column(call, table, table_name(before, choice.at[i])))
            return false;
    return call_give_table(call, g_steal_pointer(&table), NULL);
}

const Command let_command = {
    .name = "let",
    .usage = "COLUMNS = EXPRESSION",
    .summary = "make or change columns",
    .syntax = SYNTAX_ASSIGNMENT,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE | GROUPED,
    .takes = TAKES_COLUMNS,
    .run = run,
};
