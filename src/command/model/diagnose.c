#include "model/diagnose.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && model_require_residuals(call->ctx, model, "diagnose") &&
           diagnose_report(call->ctx, model, call->result);
}

const Command diagnose_command = {
    .name = "diagnose",
    .usage = "[MODEL]",
    .summary = "find each row's residual, leverage and influence",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
