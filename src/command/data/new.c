#include "command/call.h"

static bool run(Call *call) {
    double rows;
    call->table_name = "new";
    return eval_whole(&call->scope, call->arguments[0], "new", 0, (double)MOST_ROWS, &rows) &&
           call_give_table(call, table_new((size_t)rows), NULL);
}

const Command new_command = {
    .name = "new",
    .usage = "ROWS",
    .summary = "start a table with rows but no columns",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = EDITS_TABLE,
    .run = run,
};
