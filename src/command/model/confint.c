#include "model/confint.h"
#include "command/model/models.h"

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    IntervalRequest request = {(IntervalMethod)option_choice(call, "method"), option_number(call, "level"),
                               (size_t)option_number(call, "reps"), 0};
    if (request.method == INTERVAL_BOOTSTRAP)
        request.random_key = random_bits(call->scope.random);
    else if (option_given(call, "reps"))
        return refuse_at(call->ctx, option_span(call, "reps"),
                         "`reps` is for the bootstrap; add method=bootstrap");
    if (model && option_given(call, "method") && request.method == INTERVAL_PROFILE &&
        model_terms_need_wald(model))
        result_note(call->result, "No profile is made for this kind of fit, so these are Wald intervals.");
    return model && confint_report(call->ctx, model, request, call->result);
}

static const Option options[] = {
    {"method", OPTION_WORD, "how the intervals are found", .words = "profile|wald|bootstrap"},
    {"reps", OPTION_WHOLE, "how many bootstrap samples", .fallback = 2000, .low = 2},
    {0},
};

const Command confint_command = {
    .name = "confint",
    .usage = "[MODEL]",
    .summary = "give confidence intervals for a model's coefficients",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
