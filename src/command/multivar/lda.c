#include "multivar/lda.h"
#include "command/call.h"

static bool run(Call *call) {
    const Node *prior = option_node(call, "prior");
    const Column *priors = prior ? eval_number_list(&call->scope, prior, "prior") : NULL;
    FrameRequest request = {call->arguments[0], .not_in_dot = option_node(call, "by")};
    ModelFrame *frame = priors || !prior ? frame_new(&call->scope, call->result->arena, request) : NULL;
    if (!frame || !lda_report(call->ctx, frame, priors, prior ? prior->span : NO_SPAN, call->result))
        return false;
    frame_forget_script(frame);
    return true;
}

static const Option options[] = {
    {"prior", OPTION_EXPRESSION,
     .summary = "each group's chance, in the order of the levels, as [0.5, 0.3, 0.2]"},
    {0},
};

const Command lda_command = {
    .name = "lda",
    .usage = "g ~ TERMS",
    .summary = "tell groups apart by linear discriminants",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
