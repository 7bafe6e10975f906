#include "multivar/manova.h"
#include "command/call.h"
#include "multivar/explain_tests.h"

static bool run(Call *call) {
    call->result->kind = &manova_kind;
    FrameRequest request = {call->arguments[0], .not_in_dot = option_node(call, "by")};
    const ModelFrame *frame = frame_new(&call->scope, call->arena, request);
    return frame && manova_report(call->ctx, frame, (AnovaType)option_number(call, "type"), call->result);
}

static const Option options[] = {
    {"type", OPTION_WHOLE, "1 in order, 2 after the terms that do not contain it, 3 after all", .fallback = 2,
     .low = 1, .high = 3},
    {0},
};

const Command manova_command = {
    .name = "manova",
    .usage = "cbind(a, b) ~ TERMS",
    .summary = "test terms on several responses at once",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
