#include "command/model/models.h"

static bool run(Call *call) {
    return call_fit(call, &lm_kind,
                    (ModelSettings){.family = family_named("gaussian"), .link = link_named("identity")});
}

static const Option options[] = {ROBUST_OPTIONS, DISTANCE_OPTIONS, {0}};

const Command lm_command = {
    .name = "lm",
    .usage = "y ~ TERMS",
    .summary = "fit a linear model",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
