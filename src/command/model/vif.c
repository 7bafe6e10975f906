#include "model/vif.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && vif_report(call->ctx, model, call->result);
}

const Command vif_command = {
    .name = "vif",
    .usage = "[MODEL]",
    .summary = "measure how much a model's terms overlap",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .run = run,
};
