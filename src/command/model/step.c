#include "model/select/step.h"
#include "command/model/models.h"

static bool check_limits(const Call *call, StepRequest request) {
    const char *given = option_given(call, "enter")    ? "enter"
                        : option_given(call, "remove") ? "remove"
                                                       : NULL;
    if (given && request.criterion != STEP_BY_P)
        return refuse_at(call->ctx, option_span(call, given), "`%s` is a limit for p; add criterion=p",
                         given);
    if (given && request.direction == STEP_BOTH && request.enter > request.remove)
        return refuse_at(call->ctx, option_span(call, given),
                         "with `enter` at %s and `remove` at %s, a term could enter and leave for ever; make "
                         "`remove` at least as large",
                         NUMBER(request.enter), NUMBER(request.remove));
    return true;
}

static bool run(Call *call) {
    StepRequest request = {(StepDirection)option_choice(call, "direction"),
                           (StepCriterion)option_choice(call, "criterion"), option_number(call, "enter"),
                           option_number(call, "remove")};
    const Result *largest = call_result(call, 0, &model_result_kind, NULL);
    if (!largest || !check_limits(call, request))
        return false;
    arena_own(call->result->arena, result_ref(largest), result_unref);
    return step_report(call->ctx, largest->object, request, call->result);
}

static const Option options[] = {
    {"direction", OPTION_WORD, "drop terms, add them, or do both", .words = "backward|forward|both"},
    {"criterion", OPTION_WORD, "what a step must improve", .words = "aic|aicc|bic|p"},
    {"enter", OPTION_NUMBER, "a term enters with p below this", .fallback = 0.05, .low = 0, .high = 1},
    {"remove", OPTION_NUMBER, "a term leaves with p above this", .fallback = 0.10, .low = 0, .high = 1},
    {0},
};

const Command step_command = {
    .name = "step",
    .usage = "[MODEL]",
    .summary = "choose among a model's terms, one step at a time",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
