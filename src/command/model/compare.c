#include "model/compare.h"
#include "command/model/models.h"

static bool run(Call *call) {
    NamedModel *models = arena_make(call->arena, NamedModel, call->argument_count);
    for (size_t i = 0; i < call->argument_count; i++) {
        models[i] = (NamedModel){node_word(node_bare(call->arguments[i])), call_model(call, i)};
        if (!models[i].model)
            return false;
    }
    return compare_report(call->ctx, models, call->argument_count,
                          (Criterion)option_choice(call, "criterion"), call->result);
}

static const Option options[] = {
    {"criterion", OPTION_WORD, "what the differences and weights come from", .words = "aic|aicc|bic|qaic"},
    {0},
};

const Command compare_command = {
    .name = "compare",
    .usage = "MODEL MODEL ...",
    .summary = "compare models by AIC, and test nested ones",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 2,
    .most = MANY,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
