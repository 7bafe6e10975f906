#include "command/call.h"

static bool run(Call *call) {
    enum { PRINTED_CELL_BYTES = 100 };
    Table *table = call_columns(call, ANY_TYPE);
    TableStyle style = {
        .data = true, .most_rows = (size_t)option_number(call, "rows"), .row_numbers = call->scope.rows};
    size_t printed = table ? MIN(style.most_rows, table->rows) : 0;
    if (printed && option_given(call, "rows") &&
        !memory_has_room(call->ctx, (double)printed * (double)(table->count + 1) * PRINTED_CELL_BYTES))
        return context_prefix(call->ctx, "to print %zu rows: ", printed);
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
