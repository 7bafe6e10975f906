#include "model/anova.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && anova_report(call->ctx, model, (AnovaType)option_number(call, "type"), call->result);
}

static const Option options[] = {
    {"type", OPTION_WHOLE, "1 in order, 2 after the terms that do not contain it, 3 after all", .fallback = 2,
     .low = 1, .high = 3},
    {0},
};

const Command anova_command = {
    .name = "anova",
    .usage = "[MODEL]",
    .summary = "test each term of a model",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = ON_POOLED,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
