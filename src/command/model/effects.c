#include "model/effects.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && effects_report(call->ctx, model, option_number(call, "level"), call->result);
}

const Command effects_command = {
    .name = "effects",
    .usage = "[MODEL]",
    .summary = "give the sizes of effects: standardized, or as chances of levels",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = INTERVALS,
    .takes = TAKES_RESULTS,
    .run = run,
};
