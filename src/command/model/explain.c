#include "command/call.h"
#include "result/explanation.h"

static bool can_be_explained(const Result *result) {
    return result->kind && result->kind->explain;
}

static bool run(Call *call) {
    static const ResultKind wanted = {
        "fit or test",
        "fit a model, or run one of `ttest`, `ranktest`, `cor`, `table` or `anova`, without `by=`"};
    const Result *subject = call_result_that(call, 0, can_be_explained, &wanted, NULL);
    return subject && (!subject->unfinished || subject->unfinished->complete(call->ctx, (Result *)subject)) &&
           explanation_report(call->ctx, subject, call->result);
}

const Command explain_command = {
    .name = "explain",
    .usage = "[RESULT]",
    .summary = "say in plain sentences what a fit or a test shows",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
