#include "command/call.h"

static bool run(Call *call) {
    const Table *table = call->scope.table;
    g_autoptr(Rows) rows = eval_condition(&call->scope, call->arguments[0]);
    if (!rows)
        return false;
    size_t removed = table->rows - rows->count;
    return call_give_table(call, table_take(call->ctx, table, removed ? rows : NULL),
                           arena_printf(call->arena, "Removed %zu row%s", removed, text_plural(removed)));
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
