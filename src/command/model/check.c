#include "command/model/models.h"
#include "model/checks.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && checks_report(call->ctx, model, call->result);
}

const Command check_command = {
    .name = "check",
    .usage = "[MODEL]",
    .summary = "test a model's assumptions",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
