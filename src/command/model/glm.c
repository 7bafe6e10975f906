#include "command/model/models.h"

static bool run(Call *call) {
    const Family *family =
        family_named(option_given(call, "family") ? option_text(call, "family") : "gaussian");
    const Link *link =
        link_named(option_given(call, "link") ? option_text(call, "link") : family->canonical_link);
    if (link->for_proportions && family->support != SUPPORT_PROPORTION)
        return refuse_at(call->ctx, option_span(call, "link"),
                         "link=%s is for proportions, not for family=%s; add family=binomial, or use link=%s",
                         link->name, family->name, family->canonical_link);
    ModelSettings settings = {family, link, option_text(call, "success"),
                              .firth = option_flag(call, "firth")};
    if (settings.firth && (!family->fixed_scale || family->has_theta))
        return refuse_at(call->ctx, option_span(call, "firth"),
                         "`firth` is for family=binomial or poisson, not %s; remove it", family->name);
    return call_fit(call, &glm_kind, settings);
}

static const Option options[] = {
    {"family", OPTION_WORD, "the distribution of the response", .words = FAMILY_NAMES},
    {"link", OPTION_WORD, "the scale on which the terms add up", .words = LINK_NAMES},
    {"success", OPTION_TEXT, .summary = "the level whose chance is modelled"},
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
