#include "model/effects.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && effects_report(call->ctx, model, call->result);
}

const Command effects_command = {
    .name = "effects",
    .usage = "[MODEL]",
    .summary = "give standardized coefficients and shares of the variation",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
