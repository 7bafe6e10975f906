#include "stats/counts/odds.h"
#include "command/call.h"
#include "model/ratios.h"

static bool has_ratios(const Result *result) {
    return result->kind == &counts_kind || result->kind == &model_result_kind;
}

static bool of_model(Call *call, const Model *model) {
    const Node *per = option_node(call, "per");
    size_t count = 0;
    const Node *const *items = per ? list_items(&per, &count) : NULL;
    RatioStep *steps = arena_make(call->arena, RatioStep, count);
    for (size_t i = 0; i < count; i++) {
        const Node *item = items[i];
        steps[i] =
            (RatioStep){item->kind == NODE_PAIR ? node_word(item->children[0]) : NULL, .span = item->span};
        if (!steps[i].name)
            return refuse_at(call->ctx, item->span,
                             "`per` needs a name for each number of units; write per=[age=10]");
        if (!eval_number(&call->scope, item->children[1], "per", &steps[i].units))
            return false;
    }
    return ratios_report(call->ctx, model, steps, count, option_number(call, "level"), call->result);
}

static bool run(Call *call) {
    static const ResultKind wanted = {"model or table of counts", "make one with `glm` or `table a b`"};
    const Result *subject = call_result_that(call, 0, has_ratios, &wanted, NULL);
    if (!subject)
        return false;
    bool counts = subject->kind == &counts_kind;
    const char *unsuited = counts ? "per" : "correct";
    if (option_given(call, unsuited))
        return refuse_at(call->ctx, option_span(call, unsuited), "`%s` is not for a %s; remove it", unsuited,
                         subject->kind->noun);
    return counts ? counts_odds(call->ctx, subject->object, option_flag(call, "correct"),
                                option_number(call, "level"), call->result)
                  : of_model(call, subject->object);
}

static const Option options[] = {
    {"per", OPTION_EXPRESSION, .summary = "for a model: the units that a ratio is for, as [age=10]"},
    {"correct", OPTION_FLAG, .summary = "for a table: add 0.5 to every cell"},
    {0},
};

const Command odds_command = {
    .name = "odds",
    .usage = "[MODEL | TABLE]",
    .summary = "give odds or rate ratios, with intervals",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
