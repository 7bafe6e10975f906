#include "model/mixed/mixed.h"
#include "command/model/family.h"
#include "command/model/models.h"

/* Other links allow only some linear predictors, which normal effects would overstep. */
static bool check_link(const Call *call, const Family *family, const Link *link) {
    if (family->support == SUPPORT_PROPORTION ? link->for_proportions
                                              : link == link_named(family->canonical_link))
        return true;
    return refuse_at(call->ctx, option_span(call, "link"),
                     "a mixed model of family=%s cannot have link=%s; use %s", family->name, link->name,
                     family->support == SUPPORT_PROPORTION ? "logit, probit or cloglog"
                                                           : family->canonical_link);
}

static bool run(Call *call) {
    ModelSettings settings = {0};
    if (!call_family(call, &settings) || !check_link(call, settings.family, settings.link))
        return false;
    const Family *family = settings.family;
    bool restricted = option_choice(call, "method") == 0;
    if (family->fixed_scale && restricted && option_given(call, "method"))
        return refuse_at(
            call->ctx, option_span(call, "method"),
            "REML is for normal errors, and family=%s is fitted by maximum likelihood; remove `method`",
            family->name);
    Arena *arena = call->result->arena;
    MixedSettings *own = arena_make(arena, MixedSettings, 1);
    own->restricted = restricted && !family->fixed_scale;
    settings.own = own;
    ModelFrame *frame = frame_new(&call->scope, arena,
                                  (FrameRequest){call->arguments[0], option_node(call, "weights"),
                                                 option_node(call, "by"), .random = true});
    return frame && call_fit_frame(call, &mixed_kind, frame, settings);
}

static const Option options[] = {
    {"method", OPTION_WORD, "restricted or plain maximum likelihood", .words = "reml|ml"},
    {"family", OPTION_WORD, "the distribution of the response", .words = "gaussian|binomial|poisson"},
    {"link", OPTION_WORD, "the scale on which the terms add up",
     .words = "identity|log|logit|probit|cloglog"},
    {"success", OPTION_TEXT, .summary = "the level whose chance is modelled"},
    {0},
};

const Command mixed_command = {
    .name = "mixed",
    .usage = "y ~ TERMS + (EFFECTS | GROUP)",
    .summary = "fit a model with random effects, for rows that come in groups",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
