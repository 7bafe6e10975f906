#include "stats/counts/odds.h"
#include "command/call.h"

static bool run(Call *call) {
    const Result *table = call_result(call, 0, &counts_kind, NULL);
    return table && counts_odds(call->ctx, table->object, option_flag(call, "correct"),
                                option_number(call, "level"), call->result);
}

static const Option options[] = {
    {"correct", OPTION_FLAG, .summary = "add 0.5 to every cell"},
    {0},
};

const Command odds_command = {
    .name = "odds",
    .usage = "[TABLE]",
    .summary = "odds ratios, with intervals",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = INTERVALS,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
