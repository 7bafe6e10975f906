#include "command/call.h"

static bool run(Call *call) {
    Table *table = call_columns(call, ANY_TYPE);
    TableStyle style = {
        .data = true, .most_rows = (size_t)option_number(call, "rows"), .row_numbers = call->scope.rows};
    arena_own(call->result->arena, rows_ref(call->scope.rows), rows_unref);
    return result_show_table(call->result, "data", table_ref(table), style);
}

static const Option options[] = {
    {"rows", OPTION_WHOLE, "how many rows to print", .fallback = 20, .low = 1},
    {0},
};

const Command list_command = {
    .name = "list",
    .usage = "[COLUMNS]",
    .summary = "show rows of the table",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
