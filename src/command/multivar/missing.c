#include "command/call.h"
#include "multivar/explain_tests.h"
#include "multivar/missingness.h"

static bool run(Call *call) {
    call->result->kind = &missing_kind;
    const Table *data = call_columns(call, ANY_TYPE);
    if (data && (data->rows == 0 || data->count == 0))
        return refuse(call->ctx, "there are no %s to look at; check the table, and any `if`",
                      data->rows ? "columns" : "rows");
    return data && missingness_report(call->ctx, data, call->result);
}

const Command missing_command = {
    .name = "missing",
    .usage = "[COLUMNS]",
    .summary = "count missing values and their patterns, and test whether they are random",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .run = run,
};
