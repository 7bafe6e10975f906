#include "command/model/models.h"
#include "model/levels/levels.h"

static bool run(Call *call) {
    return call_fit(call, &multinom_kind,
                    (ModelSettings){.family = &multinomial_family, .link = link_named("logit")});
}

const Command multinom_command = {
    .name = "multinom",
    .usage = "y ~ TERMS",
    .summary = "fit a multinomial logistic model to a response of several levels",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .run = run,
};
