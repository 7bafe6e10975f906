#include "command/call.h"
#include "command/record.h"
#include "io/write_file.h"

static bool run(Call *call) {
    Record *record = session_record(call->runner->session);
    if (!record)
        return refuse(call->ctx, "this run is not being recorded; start it with --report");
    ReportFile file = {eval_text(&call->scope, call->arguments[0]),
                       .replacing = option_flag(call, "replace") ? REPORT_OVER_ANY : REPORT_NEW,
                       .without_last = runner_is_heard(call->runner)};
    if (!file.name || !(file.path = call_output_path(call, file.name)))
        return false;
    if (file.path == OUTPUT_NOWHERE)
        return true;
    result_status(call->result, "Saved %s", file.name);
    return record_write_report(call->ctx, record, file) || context_place(call->ctx, call->arguments[0]->span);
}

static const Option options[] = {
    {"replace", OPTION_FLAG, .summary = "write over a file that exists"},
    {0},
};

const Command report_command = {
    .name = "report",
    .usage = "\"FILE\"",
    .summary = "write the run so far as a web page or Markdown",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .takes = TAKES_FILES,
    .options = options,
    .run = run,
};
