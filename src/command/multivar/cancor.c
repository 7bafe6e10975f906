#include "command/call.h"
#include "multivar/explain_tests.h"
#include "multivar/manova.h"

static bool run(Call *call) {
    call->result->kind = &cancor_kind;
    FrameRequest request = {call->arguments[0], .not_in_dot = option_node(call, "by")};
    const ModelFrame *frame = frame_new(&call->scope, call->arena, request);
    return frame && cancor_report(call->ctx, frame, call->result);
}

const Command cancor_command = {
    .name = "cancor",
    .usage = "cbind(a, b) ~ TERMS",
    .summary = "find the canonical correlations of two sets of columns",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .run = run,
};
