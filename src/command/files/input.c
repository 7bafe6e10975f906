#include "command/call.h"
#include "io/read.h"

static bool run(Call *call) {
    const char *lines = call->statement->raw;
    call->table_name = "input";
    return call_give_table(call, read_text(call->ctx, lines, strlen(lines), call->statement->line), NULL);
}

const Command input_command = {
    .name = "input",
    .usage = "",
    .summary = "type a table, up to a line `end`",
    .body = BODY_TEXT,
    .traits = OPENS_TABLE,
    .run = run,
};
