#include "stats/ranktest.h"
#include "command/stats/sentences.h"

static bool refuse_all_tied(const Call *call, const Samples *samples) {
    return refuse(call->ctx,
                  "every value of `%s` %s, so there is nothing to rank; the test needs values that vary",
                  samples->design == DESIGN_GROUPS ? table_name(samples->data, 0) : samples->each[0].name,
                  samples->count == 1 ? arena_printf(call->arena, "is %s", NUMBER(samples->each[0].values[0]))
                                      : "is tied with all the others");
}

static bool compare_many(Call *call, const Samples *samples, double *mean_ranks) {
    static const char *const unsuited[] = {"mu", "alternative", "level"};
    for (size_t i = 0; i < G_N_ELEMENTS(unsuited); i++)
        if (option_given(call, unsuited[i]))
            return refuse_at(call->ctx, option_span(call, unsuited[i]),
                             "`%s` is for two groups, but `%s` has %zu; remove it, or choose two with `if`",
                             unsuited[i], table_name(samples->data, 1), samples->count);
    TestOutcome outcome;
    if (!kruskal_wallis_test(call->ctx, samples->each, samples->count, mean_ranks, &outcome))
        return false;
    if (isnan(outcome.p))
        return refuse_all_tied(call, samples);
    Result *result = call->result;
    result_heading(result, "Kruskal-Wallis test of %s", samples->subject);
    result_say(result, "Tests whether some groups tend to have larger values than others.");
    if (!samples_show_quartiles(call, samples, mean_ranks))
        return false;
    result_number(result, "statistic", outcome.statistic);
    result_number(result, "df", outcome.df);
    result_number(result, "p", outcome.p);
    result_show_values(result, "H({df}) = {statistic}, p {=p}");
    return true;
}

/* On a large sample the estimate takes several times as long as the test, so it waits to be asked for. */
static bool wants_estimate(const Call *call, const Samples *samples) {
    enum { MOST_UNASKED = 10000 };
    if (samples->data->rows > MOST_UNASKED && !option_given(call, "level")) {
        result_note(call->result,
                    "With over 10,000 rows, the estimate and its interval come only with `level=0.95`.");
        return false;
    }
    for (size_t k = 0; k < samples->count; k++)
        for (size_t i = 0; i < samples->each[k].count; i++)
            if (isinf(samples->each[k].values[i]))
                return false;
    return true;
}

static void note_zeros(const Call *call, Sample sample, double null_value) {
    size_t zeros = 0;
    for (size_t i = 0; i < sample.count; i++)
        zeros += sample.values[i] == null_value;
    if (zeros)
        result_note(call->result, "The test sets aside %zu row%s where %s is %s.", zeros, text_plural(zeros),
                    sample.name, NUMBER(null_value));
}

static bool compare_one_or_two(Call *call, const Samples *samples, Hypothesis hypothesis,
                               double *mean_ranks) {
    const Sample *each = samples->each;
    bool two = samples->count == 2;
    TestOutcome outcome;
    if (!(two ? rank_sum_test(call->ctx, each, hypothesis, mean_ranks, &outcome)
              : signed_rank_test(call->ctx, each[0], hypothesis, &outcome)))
        return false;
    if (isnan(outcome.p))
        return refuse_all_tied(call, samples);
    Result *result = call->result;
    result_heading(result, "Wilcoxon %s test of %s", two ? "rank-sum (Mann-Whitney)" : "signed-rank",
                   samples->subject);
    hypothesis_say(call, hypothesis,
                   two ? arena_printf(call->arena, "the shift, %s,", samples_both(call, samples, "-"))
                       : arena_printf(call->arena, "the centre of %s", each->name));
    if (!samples_show_quartiles(call, samples, two ? mean_ranks : NULL))
        return false;
    if (wants_estimate(call, samples)) {
        if (!rank_estimate(call->ctx, each, samples->count, hypothesis, &outcome))
            return false;
        show_estimate(call, two ? "Shift" : "Centre", hypothesis, outcome);
    }
    result_number(result, "statistic", outcome.statistic);
    result_number(result, "p", outcome.p);
    result_show_values(result, arena_printf(result->arena, "%s = {statistic+}, p {=p} (%s)", two ? "W" : "V",
                                            outcome.exact ? "exact" : "normal approximation"));
    if (!two)
        note_zeros(call, each[0], hypothesis.null_value);
    return true;
}

static bool run(Call *call) {
    SampleRules rules = {"`y ~ g`, one column, or two with `paired`", option_flag(call, "paired"), MANY};
    Hypothesis hypothesis;
    Samples samples;
    if (!hypothesis_read(call, &hypothesis) || !samples_read(call, rules, NULL, &samples))
        return false;
    explainable_test(call, TEST_RANKS, &samples, hypothesis);
    double *mean_ranks = arena_array(call->ctx, call->arena, double, samples.count);
    return mean_ranks && (samples.count > 2 ? compare_many(call, &samples, mean_ranks)
                                            : compare_one_or_two(call, &samples, hypothesis, mean_ranks));
}

static const Option options[] = {
    {"mu", OPTION_NUMBER, .summary = "the centre, or shift, under the null hypothesis"},
    {"paired", OPTION_FLAG, .summary = "rank the differences between two columns, row by row"},
    ALTERNATIVE_OPTION,
    {0},
};

const Command ranktest_command = {
    .name = "ranktest",
    .usage = "y ~ GROUP | y | a b",
    .summary = "compare groups or pairs by ranks (Wilcoxon, Kruskal-Wallis)",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
