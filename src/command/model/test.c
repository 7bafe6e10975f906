#include "command/model/models.h"
#include "model/restrictions.h"

static bool run(Call *call) {
    size_t last = call->argument_count - 1;
    const Model *model = call_model(call, last ? 0 : MANY);
    return model && restrictions_report(&call->scope, model, call->arguments[last],
                                        option_number(call, "level"), call->result);
}

const Command test_command = {
    .name = "test",
    .usage = "[MODEL] a == b & ...",
    .summary = "test equations among a model's coefficients",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 2,
    .traits = INTERVALS,
    .takes = TAKES_RESULTS | TAKES_COLUMNS,
    .run = run,
};
