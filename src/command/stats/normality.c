#include "stats/normality.h"
#include "command/stats/sentences.h"

static bool run(Call *call) {
    SampleRules rules = {"one column, with `by=` for groups", .most_samples = 1, .needs_finite = true};
    Samples samples;
    if (!samples_read(call, rules, NULL, &samples))
        return false;
    Sample sample = samples.each[0];
    if (sample.count < SHAPIRO_WILK_FEWEST)
        return refuse(call->ctx,
                      "`%s` has only %zu value%s, and the test needs at least %d; check any `if`, and the "
                      "missing values",
                      sample.name, sample.count, text_plural(sample.count), SHAPIRO_WILK_FEWEST);
    if (sample.count > SHAPIRO_WILK_MOST)
        return refuse(call->ctx,
                      "`%s` has %zu values, but the test's p is known only for up to %d; look at `plot qq "
                      "%s`, or test a `sample`",
                      sample.name, sample.count, SHAPIRO_WILK_MOST, sample.name);
    Normality normality;
    if (!shapiro_wilk(call->ctx, sample, &normality))
        return false;
    if (isnan(normality.statistic))
        return refuse(call->ctx, "`%s` is constant; the test needs values that vary", sample.name);
    Result *result = call->result;
    result_heading(result, "Shapiro-Wilk test of %s", sample.name);
    result_say(result, "Tests whether its distribution differs from a normal one.");
    result_number(result, "skewness", normality.skewness);
    result_number(result, "kurtosis", normality.kurtosis);
    result_number(result, "statistic", normality.statistic);
    result_number(result, "p", normality.p);
    if (!samples_show_quartiles(call, &samples, NULL))
        return false;
    result_show_values(result, "Skewness = {skewness}, excess kurtosis = {kurtosis} (both 0 if normal)");
    result_show_values(result, "W = {statistic}, p {=p}");
    explainable_test(call, TEST_NORMALITY, &samples, (Hypothesis){0});
    return true;
}

const Command normality_command = {
    .name = "normality",
    .usage = "COLUMN",
    .summary = "test whether a column could be normal (Shapiro-Wilk)",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .run = run,
};
