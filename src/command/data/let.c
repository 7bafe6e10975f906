#include "command/data/edit.h"
#include "frame/factor.h"

/* With `if`, the other rows keep what they had, or are missing in a new column. */
static Column *new_column(const Call *call, const char *name) {
    Scope scope = call->scope;
    scope.dot = name;
    LOCAL_ARENA(arena);
    scope.arena = arena;
    const Column *cells = edit_eval_in_groups(&scope, call->statement->value);
    if (!cells || !scope.rows)
        return column_rescue(arena, cells);
    const Column *old = table_column(scope.table, name);
    if (!old && !(old = column_keep(arena, column_filled(call->ctx, value_number(NAN), scope.table->rows))))
        return NULL;
    bool mends_stray_text = old->mixed && cells->type == TYPE_NUMBER;
    if (mends_stray_text && !(cells = column_keep(arena, factor_of(call->ctx, cells))))
        return NULL;
    g_autoptr(Column) column = column_put(call->ctx, old, scope.rows, cells);
    if (!column) {
        context_prefix(call->ctx, "in `%s`, ", name);
        context_place(call->ctx, call->statement->value->span);
    }
    return factor_settle_levels(call->ctx, column, old);
}

static bool set_column(const Call *call, Table *table, const char *name) {
    Column *column = new_column(call, name);
    if (!column || !table->labels || !text_equal(table->labels_name, name))
        return table_set(call->ctx, table, name, column);
    table_set_labels(table, name, column);
    return true;
}

/* A pass of `repeat` has no undo and shows no result, so a table that it alone holds needs no copy. */
static bool may_change_in_place(const Call *call) {
    const Table *table = call->scope.table;
    return call->runner->collector && !call->workspace->keeps_undo && !call->statement->name &&
           table == call->workspace->table && atomic_load(&table->refs) == 1;
}

/* A lone name need not exist yet. */
static bool run_on_one(Call *call, const char *name) {
    if (may_change_in_place(call))
        return set_column(call, call->workspace->table, name);
    g_autoptr(Table) table = table_take(call->ctx, call->scope.table, NULL);
    if (!table || !set_column(call, table, name))
        return false;
    const char *what = NULL;
    if (runner_is_heard(call->runner)) {
        size_t missing = column_count_missing(table_column(table, name));
        what = arena_printf(call->arena, "%s %s%s%s",
                            table_column(call->scope.table, name) ? "Changed" : "Made", name,
                            call->scope.rows ? arena_printf(call->arena, " in %s",
                                                            edit_count(call, call->scope.rows->count, "row"))
                                             : "",
                            missing ? arena_printf(call->arena, " (%zu missing)", missing) : "");
    }
    return call_give_table(call, g_steal_pointer(&table), what);
}

static bool run(Call *call) {
    if (call->argument_count == 1 && call->arguments[0]->kind == NODE_NAME)
        return run_on_one(call, call->arguments[0]->name);
    const Table *before = call->scope.table;
    g_autoptr(Table) table = table_take(call->ctx, before, NULL);
    if (!table)
        return false;
    Choice choice;
    if (!choice_resolve(&call->scope, call->arguments, call->argument_count, ANY_TYPE, "let", &choice) ||
        !edit_share_calls(call, call->statement->value))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        if (!set_column(call, table, table_name(before, choice.at[i])) ||
            !context_progress(call->ctx, i, choice.count))
            return false;
    return call_give_table(call, g_steal_pointer(&table),
                           arena_printf(call->arena, "Changed %s", edit_count(call, choice.count, "column")));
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
