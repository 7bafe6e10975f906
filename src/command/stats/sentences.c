#include "command/stats/sentences.h"

#include "result/explanation.h"
#include "stats/shape.h"

/* In a larger sample the mean is near normal, whatever the shape. */
enum { MOST_FOR_SHAPE = 200 };

typedef struct {
    SimpleTest test;
    SampleDesign design;
    Hypothesis hypothesis;
    size_t count;           /* of samples */
    const char *columns[2]; /* the response and the group, or the two columns */
    SampleShape shapes[2];
} Tested;

typedef struct {
    Explanation *out;
    const Result *result;
    const Tested *tested;
    const Table *groups;
} Telling;

/* "supp = OJ", or a column's name. */
static const char *sample_name(Telling t, size_t row) {
    const char *name = explain_label(t.out, t.groups, 0, row);
    return t.tested->design == DESIGN_GROUPS ? phrase(t.out, "%s = %s", t.tested->columns[1], name) : name;
}

/* "mean len is 3.7 higher at supp = OJ than at supp = VC" */
static const char *comparison(Telling t, const char *measure, const char *relation) {
    if (t.tested->design == DESIGN_GROUPS)
        return phrase(t.out, "%s %s is %s at %s than at %s", measure, t.tested->columns[0], relation,
                      sample_name(t, 0), sample_name(t, 1));
    return phrase(t.out, "%s %s is %s than %s %s", measure, t.tested->columns[0], relation, measure,
                  t.tested->columns[1]);
}

static Interval estimate_of(Telling t) {
    return (Interval){explain_value(t.result, "estimate"), explain_value(t.result, "lower"),
                      explain_value(t.result, "upper"), t.tested->hypothesis.level};
}

/* `measure` is "mean" or "typical". */
static void say_estimate(Telling t, const char *measure) {
    static const char *const relations[] = {"is not", "is below", "is above"};
    Explanation *out = t.out;
    Interval estimate = estimate_of(t);
    Hypothesis hypothesis = t.tested->hypothesis;
    bool one = t.tested->design == DESIGN_ONE;
    if (!isnan(estimate.value) && one) {
        explain_say(out, "The %s value of %s is estimated at %s (%s).", measure, t.tested->columns[0],
                    phrase_apart(out, estimate.value, estimate.upper - estimate.lower),
                    phrase_interval(out, estimate));
    } else if (!isnan(estimate.value)) {
        Change change = phrase_difference(out, estimate);
        explain_say(out, "%s, %s (%s).", t.tested->design == DESIGN_PAIRED ? "Within pairs" : "In these data",
                    comparison(t, measure, change.size), change.detail);
    }
    const char *claim =
        phrase(out, "the true %s %s %s", one ? phrase(out, "%s value", measure) : "difference",
               relations[hypothesis.alternative], NUMBER(hypothesis.null_value));
    if (!one && hypothesis.null_value == 0)
        claim = hypothesis.alternative == ALTERNATIVE_TWO_SIDED
                    ? "the two differ in the population"
                    : phrase(out, "in the population, %s",
                             comparison(t, measure,
                                        hypothesis.alternative == ALTERNATIVE_LESS ? "lower" : "higher"));
    explain_evidence(out, explain_value(t.result, "p"), claim);
    if (hypothesis.alternative != ALTERNATIVE_TWO_SIDED)
        explain_say(
            out,
            "The test is one-sided, which is fair only if the side was chosen before the data were seen.");
}

static void say_independence(Telling t) {
    explain_say(
        t.out,
        "The test takes the %s to be independent of each other, which only the study's design can show.%s",
        t.tested->design == DESIGN_PAIRED ? "pairs" : "values",
        t.tested->design == DESIGN_COLUMNS && t.tested->test != TEST_KOLMOGOROV
            ? " If each row is one subject, measured twice, add `paired`."
            : "");
    if (t.tested->design != DESIGN_ONE)
        explain_no_cause(t.out);
}

static void tell_t_test(Telling t) {
    Explanation *out = t.out;
    const Tested *tested = t.tested;
    size_t first = t.groups->rows - tested->count;
    double d = fabs(explain_value(t.result, "d"));
    say_estimate(t, "mean");
    explain_say(out,
                "The %s is %s standard deviations%s (Cohen's d), which by convention is %s. Whether it "
                "matters is a question for the subject, not for p.",
                tested->design == DESIGN_ONE || tested->hypothesis.null_value != 0
                    ? phrase(out, "estimate's distance from %s", NUMBER(tested->hypothesis.null_value))
                    : "observed difference",
                ROUNDED(d, 2), tested->design == DESIGN_PAIRED ? " of the differences" : "",
                d < 0.2   ? "very small"
                : d < 0.5 ? "small"
                : d < 0.8 ? "medium"
                          : "large");
    explain_topic(out, "What to doubt");
    double fewest = INFINITY; /* among the samples whose shape is not remarked on */
    for (size_t k = 0; k < tested->count; k++) {
        if (!shape_is_marked(tested->shapes[k]))
            fewest = fmin(fewest, explain_cell(t.groups, "n", first + k));
        else
            explain_say(out,
                        "The values of %s are %s, so with only %s of them the p and the interval are rough. "
                        "Try `ranktest`.",
                        tested->design == DESIGN_GROUPS
                            ? phrase(out, "%s at %s", tested->columns[0], sample_name(t, k))
                            : sample_name(t, first + k),
                        shape_words(tested->shapes[k]), NUMBER(explain_cell(t.groups, "n", first + k)));
    }
    if (fewest < 15)
        explain_say(out, "With so few values, the test leans on a normal distribution, and they are too few "
                         "to check that.");
    double ratio =
        tested->test == TEST_STUDENT ? explain_cell(t.groups, "sd", 0) / explain_cell(t.groups, "sd", 1) : 1;
    if (ratio > 1.5 || ratio < 1 / 1.5)
        explain_say(out,
                    "`equal` takes the two spreads to be the same, but the SDs are %s and %s. Leave it out, "
                    "for Welch's test.",
                    phrase_number(out, explain_cell(t.groups, "sd", 0)),
                    phrase_number(out, explain_cell(t.groups, "sd", 1)));
    say_independence(t);
}

static void tell_many_ranks(Telling t) {
    size_t low = 0, high = 0;
    for (size_t row = 1; row < t.groups->rows; row++) {
        low = explain_cell(t.groups, "mean_rank", row) < explain_cell(t.groups, "mean_rank", low) ? row : low;
        high = explain_cell(t.groups, "mean_rank", row) >= explain_cell(t.groups, "mean_rank", high) ? row
                                                                                                     : high;
    }
    explain_say(
        t.out,
        "Of the %zu samples, the values rank lowest for %s (median %s) and highest for %s (median %s).",
        t.groups->rows, sample_name(t, low), phrase_number(t.out, explain_cell(t.groups, "median", low)),
        sample_name(t, high), phrase_number(t.out, explain_cell(t.groups, "median", high)));
    explain_evidence(t.out, explain_value(t.result, "p"), "some tend to have larger values than others");
    explain_say(t.out, "The test does not say which of them differ.");
}

static double quartile_range(Telling t, size_t row) {
    return explain_cell(t.groups, "q3", row) - explain_cell(t.groups, "q1", row);
}

static void tell_rank_test(Telling t) {
    Explanation *out = t.out;
    bool two = t.tested->count == 2;
    if (t.tested->count > 2)
        tell_many_ranks(t);
    else
        say_estimate(t, "typical");
    if (two && t.tested->hypothesis.null_value == 0)
        explain_say(out,
                    "Take one value from each at random: that for %s is the larger %s of the time, with ties "
                    "split evenly.",
                    sample_name(t, 0),
                    phrase_percent(out, explain_value(t.result, "statistic") /
                                            explain_cell(t.groups, "n", 0) / explain_cell(t.groups, "n", 1)));
    explain_topic(out, "What to doubt");
    if (t.tested->count == 1)
        explain_say(out,
                    "The test does not need a normal distribution, but it takes the %s to lie symmetrically "
                    "about their centre%s.",
                    t.tested->design == DESIGN_PAIRED ? "differences" : "values",
                    fabs(t.tested->shapes[0].skewness) > 1
                        ? phrase(out, ", and they are %s", shape_words(t.tested->shapes[0]))
                        : "");
    else
        explain_say(out,
                    "The test does not need a normal distribution, but it compares medians only if the "
                    "samples have one shape and spread%s.",
                    two && fmax(quartile_range(t, 0), quartile_range(t, 1)) >
                                2 * fmin(quartile_range(t, 0), quartile_range(t, 1))
                        ? "; here, one is over twice as spread as the other"
                        : "");
    say_independence(t);
}

static void tell_kolmogorov(Telling t) {
    Explanation *out = t.out;
    bool two = t.tested->count == 2;
    explain_say(out,
                "The share of values below a point differs by up to %s percentage points between %s and %s.",
                phrase_number(out, 100 * explain_value(t.result, "statistic")), sample_name(t, 0),
                two ? sample_name(t, 1) : "the given distribution");
    if (two)
        explain_say(out, "Their medians are %s and %s.",
                    phrase_number(out, explain_cell(t.groups, "median", 0)),
                    phrase_number(out, explain_cell(t.groups, "median", 1)));
    explain_evidence(out, explain_value(t.result, "p"),
                     two ? "the two distributions differ" : "the values come from some other distribution");
    explain_topic(out, "What to doubt");
    explain_say(out,
                "The test responds to any difference, in centre, spread or shape, and does not say which. It "
                "is weak in the tails%s.",
                two ? "" : ", and its p is too large if the distribution was fitted to the same data");
    say_independence(t);
}

static void tell_normality(Telling t) {
    Explanation *out = t.out;
    SampleShape shape = {explain_value(t.result, "skewness"), explain_value(t.result, "kurtosis")};
    double n = explain_value(t.result, "n");
    explain_say(
        out,
        "The %s values of %s are %s (skewness %s, excess kurtosis %s; both are 0 for a normal distribution).",
        NUMBER(n), t.tested->columns[0],
        shape_words(shape) ? shape_words(shape) : "roughly symmetric, with ordinary tails",
        ROUNDED(shape.skewness, 2), ROUNDED(shape.kurtosis, 2));
    explain_evidence(out, explain_value(t.result, "p"), "their distribution is not normal");
    explain_topic(out, "What to doubt");
    explain_say(out, "%s `plot qq` shows how they depart.",
                n < 30    ? "So few values would show only a gross departure."
                : n > 300 ? "So many values show departures too slight to matter."
                          : "No real data are exactly normal; what matters is how far off they are.");
    explain_say(out, "A model assumes that its residuals are normal, and not its response or predictors; "
                     "`check` tests that.");
}

static bool explain_test(Explanation *out, const Result *subject) {
    static void (*const tellers[])(Telling) = {tell_t_test, tell_t_test, tell_rank_test, tell_kolmogorov,
                                               tell_normality};
    const Tested *tested = subject->object;
    explain_topic(out, explain_heading(subject));
    tellers[tested->test]((Telling){out, subject, tested, result_find_table(subject, "groups")});
    return true;
}

void explainable_test(Call *call, SimpleTest test, const Samples *samples, Hypothesis hypothesis) {
    static const ResultKind kind = {"test", "run one, such as `ttest y ~ g`", explain_test};
    Arena *arena = call->result->arena;
    Tested *tested = arena_make(arena, Tested, 1);
    *tested = (Tested){test, samples->design, hypothesis, samples->count};
    for (size_t k = 0; k < MIN(samples->data->count, 2); k++)
        tested->columns[k] = arena_text(arena, table_name(samples->data, k));
    for (size_t k = 0; k < MIN(samples->count, 2); k++)
        if (samples->each[k].count <= MOST_FOR_SHAPE)
            tested->shapes[k] = shape_of(samples->each[k]);
    call->result->kind = &kind;
    call->result->object = tested;
}
