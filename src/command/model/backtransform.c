#include "model/backtransform.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && backtransform_report(call->ctx, model, call->result);
}

const Command backtransform_command = {
    .name = "backtransform",
    .usage = "[MODEL]",
    .summary = "give the fit in the response's own units",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
