#include "command/model/models.h"
#include "model/levels/levels.h"

static bool run(Call *call) {
    return call_fit(call, &ordinal_kind,
                    (ModelSettings){.family = &ordinal_family, .link = link_named("logit")});
}

const Command ordinal_command = {
    .name = "ordinal",
    .usage = "y ~ TERMS",
    .summary = "fit a proportional-odds model to a response of ordered levels",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .run = run,
};
