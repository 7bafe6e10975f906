#include "command/files/opening.h"

/* The lines of the script before the first row; the options may have run over several. */
static size_t lines_before(const Call *call) {
    const Statement *statement = call->statement;
    Span span = statement->span;
    size_t lines = text_count_lines(call->runner->source->text + span.start, span.end - span.start);
    return statement->line - 1 + lines - text_count_lines(statement->raw, strlen(statement->raw));
}

static bool run(Call *call) {
    const char *rows = call->statement->raw;
    Reading reading;
    if (!opening_start(call, "the input", &reading))
        return false;
    reading.lines_before = lines_before(call);
    call->table_name = "input";
    return opening_finish(call, &reading, read_text(&reading, rows, strlen(rows)), NULL);
}

const Command input_command = {
    .name = "input",

    .summary = "type a table, up to a line `end`",
    .body = BODY_TEXT,
    .traits = OPENS_TABLE,
    .options = opening_options + OPTIONS_FOR_TYPED_TEXT,
    .run = run,
};
