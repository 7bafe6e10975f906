#include "model/boxcox.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && boxcox_report(call->ctx, model, option_number(call, "level"), call->result);
}

const Command boxcox_command = {
    .name = "boxcox",
    .usage = "[MODEL]",
    .summary = "find the best power of a model's response",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = INTERVALS,
    .takes = TAKES_RESULTS,
    .run = run,
};
