#include "stats/kstest.h"
#include "command/stats/sentences.h"
#include "lang/function.h"

static bool holds_summary(const Node *node) {
    const Function *function = node->kind == NODE_CALL ? function_find(node->name) : NULL;
    bool holds = function && function->one_for_all_rows;
    for (size_t i = 0; i < node->count && !holds; i++)
        holds = holds_summary(node->children[i]);
    return holds;
}

static bool test_against(Call *call, const Samples *samples, const Node *cdf, TestOutcome *outcome) {
    const Sample *sample = samples->each;
    if (!cdf)
        return refuse(
            call->ctx,
            "one column needs a distribution to be compared with; add one, as in `cdf=pnorm(%s, 0, 1)`",
            sample->name);
    const double *chances = samples->data->columns[1]->numbers;
    for (size_t i = 0; i < sample->count; i++)
        if (chances[i] < 0 || chances[i] > 1)
            return refuse_at(
                call->ctx, cdf->span,
                "`cdf` gives %s, which is no probability; use a function such as pnorm() or pexp()",
                NUMBER(chances[i]));
    result_say(call->result, "Tests whether its distribution differs from %s.", node_text(call->arena, cdf));
    if (holds_summary(cdf))
        result_note(call->result, "The distribution was fitted to these data, which makes p too large. For a "
                                  "normal one, use `normality`.");
    return ks_test_one(call->ctx, *sample, chances, outcome);
}

static bool test_between(Call *call, const Samples *samples, const Node *cdf, TestOutcome *outcome) {
    if (cdf)
        return refuse_at(call->ctx, option_span(call, "cdf"),
                         "`cdf` is for one column; remove it to compare two samples");
    const Sample *each = samples->each;
    result_say(call->result, "Tests whether the distributions of %s differ.",
               samples_both(call, samples, "and"));
    return ks_test_two(call->ctx, each[0], each[1], outcome);
}

static bool run(Call *call) {
    SampleRules rules = {"`y ~ g`, two columns, or one with `cdf=`", false, 2,
                         "or compare them all with `ranktest`"};
    const Node *cdf = option_node(call, "cdf");
    const Column *chances = cdf ? eval_numbers(&call->scope, cdf, "cdf") : NULL;
    Samples samples;
    if ((cdf && !chances) || !samples_read(call, rules, chances, &samples))
        return false;
    Result *result = call->result;
    result_heading(result, "Kolmogorov-Smirnov test of %s", samples.subject);
    TestOutcome outcome;
    if (!(samples.count == 1 ? test_against : test_between)(call, &samples, cdf, &outcome) ||
        !samples_show_quartiles(call, &samples, NULL))
        return false;
    result_number(result, "statistic", outcome.statistic);
    result_number(result, "p", outcome.p);
    explainable_test(call, TEST_KOLMOGOROV, &samples, (Hypothesis){0});
    result_show_values(result, outcome.exact ? "D = {statistic}, p {=p} (exact)"
                                             : "D = {statistic}, p {=p} (large-sample approximation)");
    return true;
}

static const Option options[] = {
    {"cdf", OPTION_EXPRESSION, .summary = "the distribution function at each value, as pnorm(y, 0, 1)"},
    {0},
};

const Command kstest_command = {
    .name = "kstest",
    .usage = "y ~ GROUP | a b | y",
    .summary = "compare two distributions (Kolmogorov-Smirnov)",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
