#include "model/gof.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    return model && gof_report(call->ctx, model, (size_t)option_number(call, "groups"),
                               (GroupCut)option_choice(call, "cut"), call->result);
}

static const Option options[] = {
    {"groups", OPTION_WHOLE, "how many groups for the Hosmer-Lemeshow test", .fallback = 10, .low = 3,
     .high = 1000},
    {"cut", OPTION_WORD, "groups of equal size, or of equal width", .words = "quantile|fixed"},
    {0},
};

const Command gof_command = {
    .name = "gof",
    .usage = "[MODEL]",
    .summary = "test how well a model of counts or proportions fits",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .options = options,
    .takes = TAKES_RESULTS,
    .run = run,
};
