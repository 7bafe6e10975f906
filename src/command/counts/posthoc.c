#include "stats/counts/posthoc.h"
#include "command/call.h"

static bool run(Call *call) {
    const Result *table = call_result(call, 0, &counts_kind, NULL);
    return table &&
           counts_posthoc(call->ctx, table->object, (Adjustment)option_choice(call, "adjust"), call->result);
}

static const Option options[] = {
    {"adjust", OPTION_WORD, "how p allows for the number of pairs", .words = "holm|bonferroni"},
    {0},
};

const Command posthoc_command = {
    .name = "posthoc",
    .usage = "[TABLE]",
    .summary = "compare each two rows of a table of counts",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
