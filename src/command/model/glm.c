#include "command/model/family.h"
#include "command/model/models.h"

static bool run(Call *call) {
    ModelSettings settings = {.firth = option_flag(call, "firth")};
    if (!call_family(call, &settings))
        return false;
    const Family *family = settings.family;
    if (settings.firth && (!family->fixed_scale || family->has_theta))
        return refuse_at(call->ctx, option_span(call, "firth"),
                         "`firth` is for family=binomial or poisson, not %s; remove it", family->name);
    return call_fit(call, &glm_kind, settings);
}

static const Option options[] = {
    FAMILY_OPTIONS,
    ROBUST_OPTIONS,
    {"firth", OPTION_FLAG, .summary = "reduce bias, which keeps estimates finite under separation"},
    DISTANCE_OPTIONS,
    {0},
};

const Command glm_command = {
    .name = "glm",
    .usage = "y ~ TERMS",
    .summary = "fit a generalized linear model, such as a logistic one",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
