#include "stats/association_sentences.h"

#include "numeric/sort.h"
#include "result/explanation.h"

typedef struct {
    CorrelationMethod method;
    double level;
} Correlated;

static void say_pair(Explanation *out, const Correlated *how, const Table *pairs, size_t row) {
    const char *a = explain_label(out, pairs, 0, row), *b = explain_label(out, pairs, 1, row);
    Interval r = {explain_cell(pairs, "r", row), explain_cell(pairs, "lower", row),
                  explain_cell(pairs, "upper", row), how->level};
    double p = explain_cell(pairs, "p", row);
    /* Kendall's tau runs lower than r for the same dependence: Greiner's relation puts it on that scale. */
    double size = fabs(how->method == METHOD_KENDALL ? sin(G_PI_2 * r.value) : r.value);
    const char *strength = size < 0.1   ? "very weak"
                           : size < 0.3 ? "weak"
                           : size < 0.7 ? "moderate"
                                        : "strong";
    const char *detail = phrase(out, "%s%s", phrase_number(out, r.value),
                                isnan(r.lower) ? "" : phrase(out, ", %s", phrase_interval(out, r)));
    if (pairs->rows > 1) {
        explain_say(out, "- %s and %s: %s and %s (%s%s).", a, b, strength,
                    r.value < 0 ? "negative" : "positive", detail,
                    isnan(p) ? "" : phrase(out, "; %s", phrase_p(out, p)));
        return;
    }
    explain_say(
        out,
        "In these data, %s and %s have a %s correlation (%s): where one is higher, the other tends to be %s.",
        a, b, strength, detail, r.value < 0 ? "lower" : "higher");
    if (how->method == METHOD_PEARSON)
        explain_say(out, "A straight line on one accounts for %s of the variation in the other.",
                    phrase_percent(out, size * size));
    explain_evidence(out, p, "they are correlated in the population");
}

static bool explain_correlations(Explanation *out, const Result *subject) {
    enum { MOST_TOLD = 6 };
    const Correlated *how = subject->object;
    const Table *pairs = result_find_table(subject, "pairs");
    mem_auto double *sizes = mem_new(out->ctx, double, pairs->rows);
    const double *r = table_column(pairs, "r")->numbers;
    for (size_t row = 0; sizes && row < pairs->rows; row++)
        sizes[row] = -fabs(r[row]);
    g_autoptr(Rows) strongest = sizes ? rows_new(out->ctx, pairs->rows) : NULL;
    if (!strongest || !sort_order(out->ctx, sizes, pairs->rows, strongest->at))
        return false;
    strongest->count = MIN(pairs->rows - column_count_missing(table_column(pairs, "r")), MOST_TOLD);
    explain_topic(out, explain_heading(subject));
    if (strongest->count == 0) {
        explain_say(out, "No pair has a correlation: that needs two columns that both vary.");
        return true;
    }
    if (pairs->rows > 1)
        explain_say(out, "Where a correlation is positive, two columns tend to be high together; where it is "
                         "negative, one is high as the other is low.");
    if (strongest->count == MOST_TOLD && pairs->rows > MOST_TOLD)
        explain_say(out, "Of the %zu pairs, these are the %zu strongest.", pairs->rows, strongest->count);
    bool any_large = false;
    for (size_t i = 0; i < strongest->count; i++) {
        say_pair(out, how, pairs, strongest->at[i]);
        any_large |= explain_cell(pairs, "p", strongest->at[i]) >= 0.05;
    }
    explain_topic(out, "What to doubt");
    if (any_large && pairs->rows > 1)
        explain_say(
            out,
            "A large p does not show that there is no relation, only that these data do not make one clear.");
    if (pairs->rows >= 5)
        explain_say(
            out, "No p allows for there being %zu pairs. The strongest of many is likely to be overstated.",
            pairs->rows);
    explain_say(out, how->method == METHOD_PEARSON ? "Pearson's correlation sees only a straight line, and "
                                                     "one outlier can make or hide it; look at a plot."
                                                   : "A rank correlation sees a steady rise or fall, but can "
                                                     "miss a relation that turns; look at a plot.");
    explain_no_cause(out);
    return true;
}

void explainable_correlations(Result *result, CorrelationMethod method, double level) {
    static const ResultKind kind = {"set of correlations", "make one with `cor`", explain_correlations};
    Correlated *how = arena_make(result->arena, Correlated, 1);
    *how = (Correlated){method, level};
    result->kind = &kind;
    result->object = how;
}
