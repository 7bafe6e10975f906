#include "stats/ttest.h"
#include "command/stats/sentences.h"
#include "frame/builder.h"

static void add_moments(Builder *rows, const char *name, Moments moments) {
    builder_text(rows, name);
    builder_numbers(rows, moments.n, moments.mean, moments.sd, moments.sd / sqrt(moments.n));
}

/* For pairs, the two columns stand above their difference. */
static bool show_groups(Call *call, const Samples *samples, const Moments *moments) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "group:text n mean sd se");
    const Table *data = samples->data;
    for (size_t k = 0; samples->design == DESIGN_PAIRED && k < 2; k++) {
        Moments own;
        if (!moments_of(call->ctx, (Sample){NULL, data->columns[k]->numbers, data->rows}, &own))
            return false;
        add_moments(rows, table_name(data, k), own);
    }
    for (size_t k = 0; k < samples->count; k++)
        add_moments(rows, samples->each[k].name, moments[k]);
    TableStyle style = {.headings = "group=", .own_units = true, .show_missing = true};
    return result_show_table(call->result, "groups", builder_finish(rows), style);
}

static void say_what_is_tested(Call *call, const Samples *samples, Hypothesis hypothesis, bool equal) {
    const Sample *each = samples->each;
    result_heading(call->result, "%s t test of %s",
                   samples->design == DESIGN_ONE      ? "One-sample"
                   : samples->design == DESIGN_PAIRED ? "Paired"
                   : equal                            ? "Student's two-sample"
                                                      : "Welch's two-sample",
                   samples->subject);
    hypothesis_say(call, hypothesis,
                   samples->count == 1 ? arena_printf(call->arena, "the mean of %s", each->name)
                                       : arena_printf(call->arena, "the difference in means, %s,",
                                                      samples_both(call, samples, "-")));
}

static bool measure(const Call *call, const Samples *samples, bool equal, Moments *moments) {
    for (size_t k = 0; k < samples->count; k++) {
        if (samples->each[k].count < 2 && !(equal && samples->each[1 - k].count > 1))
            return refuse(call->ctx,
                          "%s has only one value, so its spread is unknown; a t test needs at least two",
                          samples_mention(call, samples, k));
        if (!moments_of(call->ctx, samples->each[k], &moments[k]))
            return false;
    }
    return true;
}

static bool run(Call *call) {
    /* Stata's `ttest y == 20` would otherwise test the comparison's ones and zeros. */
    if (node_is(call->arguments[0], OP_EQUAL))
        return refuse_at(
            call->ctx, call->arguments[0]->span,
            "`ttest` takes no equation; write `ttest y, mu=20` for one mean, or `ttest a b, paired`");
    SampleRules rules = {"`y ~ g`, one column, or two with `paired`", option_flag(call, "paired"), 2,
                         "or compare them all with `lm` and `anova`", .needs_finite = true};
    bool equal = option_flag(call, "equal");
    Hypothesis hypothesis;
    Samples samples;
    if (!hypothesis_read(call, &hypothesis) || !samples_read(call, rules, NULL, &samples))
        return false;
    bool two = samples.count == 2;
    if (equal && !two)
        return refuse_at(call->ctx, option_span(call, "equal"),
                         "`equal` is for two independent samples; remove it");
    Moments moments[2] = {{0}};
    TestOutcome outcome;
    if (!measure(call, &samples, equal, moments))
        return false;
    if (!(two ? t_test_two(moments[0], moments[1], equal, hypothesis, &outcome)
              : t_test_one(moments[0], hypothesis, &outcome)))
        return refuse(
            call->ctx, "%s %s constant; a t test needs values that vary", samples_mention(call, &samples, 0),
            two ? arena_printf(call->arena, "and %s are", samples_mention(call, &samples, 1)) : "is");
    say_what_is_tested(call, &samples, hypothesis, equal);
    if (!show_groups(call, &samples, moments))
        return false;
    Result *result = call->result;
    show_estimate(call,
                  two                               ? "Difference"
                  : samples.design == DESIGN_PAIRED ? "Mean difference"
                                                    : "Mean",
                  hypothesis, outcome);
    result_number(result, "se", outcome.se);
    result_number(result, "statistic", outcome.statistic);
    result_number(result, "df", outcome.df);
    result_number(result, "p", outcome.p);
    result_number(result, "d",
                  (outcome.estimate - hypothesis.null_value) /
                      (two ? pooled_sd(moments[0], moments[1]) : moments[0].sd));
    result_show_values(result, "t({df}) = {statistic}, p {=p}, Cohen's d = {d}");
    explainable_test(call, equal ? TEST_STUDENT : TEST_WELCH, &samples, hypothesis);
    return true;
}

static const Option options[] = {
    {"mu", OPTION_NUMBER, .summary = "the mean, or difference, under the null hypothesis"},
    {"paired", OPTION_FLAG, .summary = "test the differences between two columns, row by row"},
    {"equal", OPTION_FLAG, .summary = "take the two variances to be equal"},
    ALTERNATIVE_OPTION,
    {0},
};

const Command ttest_command = {
    .name = "ttest",
    .usage = "y ~ GROUP | y | a b",
    .summary = "test a mean, or the difference between two",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
