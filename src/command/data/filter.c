#include "command/data/edit.h"

/* A row that `by=` leaves in no group is not kept, whatever the condition says of it. */
static Rows *kept_rows(const Scope *scope, const Node *condition) {
    if (!scope->groups)
        return eval_condition(scope, condition);
    g_autoptr(Rows) rows = eval_condition(scope, condition);
    Rows *kept = rows ? rows_new(scope->ctx, rows->count) : NULL;
    if (!kept)
        return NULL;
    size_t count = 0;
    for (size_t i = 0, place = 0; i < rows->count; i++) {
        while (rows_at(scope->rows, place) != rows->at[i])
            place++;
        kept->at[count] = rows->at[i];
        count += scope->groups->by.ids[place] >= 0;
    }
    kept->count = count;
    return kept;
}

static bool run(Call *call) {
    const Table *table = call->scope.table;
    g_autoptr(Rows) rows = kept_rows(&call->scope, call->arguments[0]);
    if (!rows)
        return false;
    call_note_unknown_levels(call, call->arguments[0]);
    size_t removed = table->rows - rows->count;
    return call_give_table(call, table_take(call->ctx, table, removed ? rows : NULL),
                           arena_printf(call->arena, "Removed %s", edit_count(call, removed, "row")));
}

const Command filter_command = {
    .name = "filter",
    .usage = "CONDITION",
    .summary = "keep the rows that meet a condition",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EDITS_TABLE | GROUPED,
    .takes = TAKES_COLUMNS,
    .run = run,
};
