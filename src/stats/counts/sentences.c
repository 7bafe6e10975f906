#include "stats/counts/sentences.h"

#include "base/text.h"
#include "stats/counts/independence.h"
#include "stats/counts/odds.h"

static const char *level_name(Explanation *out, const Counts *counts, size_t factor, size_t level) {
    return phrase(out, "%s = %s", counts->names[factor], counts_level(counts, factor, level));
}

static double p_of(Explanation *out, const Result *subject, const char *test) {
    const Table *tests = result_find_table(subject, "tests");
    for (size_t row = 0; row < tests->rows; row++)
        if (text_equal(explain_label(out, tests, 0, row), test))
            return explain_cell(tests, "p", row);
    return NAN;
}

/* Pearson's, unless the counts are too small for it and there is a better one. */
static void say_evidence(Explanation *out, const Result *subject, const char *claim) {
    bool small = result_warns(subject, "small_expected");
    double exact = p_of(out, subject, "fisher"), simulated = p_of(out, subject, "simulated");
    if (small && !isnan(exact))
        explain_evidence(out, exact, phrase(out, "%s, by Fisher's exact test", claim));
    else if (small && !isnan(simulated))
        explain_evidence(out, simulated, phrase(out, "%s, by simulation", claim));
    else
        explain_evidence(out, p_of(out, subject, "pearson"), claim);
    if (small && isnan(exact) && isnan(simulated))
        explain_say(
            out,
            "Many expected counts are below 5, so that p is rough; `simulations=9999` gives a better one.");
}

/* The cells that lie furthest above and below what is expected. */
static void say_departures(Explanation *out, const Counts *counts, const char *under) {
    for (int side = 1; side >= -1; side -= 2) {
        CellFit most = {0};
        size_t at = 0;
        for (size_t cell = 0; cell < counts->rows * counts->columns; cell++) {
            CellFit fit = counts_cell_fit(counts, cell % counts->rows, cell / counts->rows, 0);
            if (side * fit.adjusted > side * most.adjusted) {
                most = fit;
                at = cell;
            }
        }
        const char *name = level_name(out, counts, ROW_FACTOR, at % counts->rows);
        if (counts->factor_count > 1)
            name = phrase(out, "%s with %s", name, level_name(out, counts, COLUMN_FACTOR, at / counts->rows));
        if (most.adjusted != 0)
            explain_say(out, "The clearest %s is at %s: a count of %s, where %s would give %s.",
                        side > 0 ? "excess" : "shortfall", name, NUMBER(most.observed), under,
                        phrase_apart(out, most.expected, most.observed - most.expected));
    }
}

static Change odds_change(Explanation *out, double ratio, double lower, double upper, double level) {
    return phrase_ratio(out, (Interval){log(ratio), log(lower), log(upper), level}, "odds ratio");
}

static void say_odds(Explanation *out, const Counts *counts, const char *lead, Change change) {
    explain_say(out, "%s odds of %s are %s at %s, compared with %s (%s).", lead,
                level_name(out, counts, COLUMN_FACTOR, 0), change.size,
                level_name(out, counts, ROW_FACTOR, 0), level_name(out, counts, ROW_FACTOR, 1),
                change.detail);
}

static bool say_two_by_two(Explanation *out, const Counts *counts) {
    const Layer *layer = &counts->marginal;
    explain_say(out, "The share with %s is %s at %s (%s of %s), and %s at %s (%s of %s).",
                level_name(out, counts, COLUMN_FACTOR, 0),
                phrase_percent(out, layer_cell(layer, 0, 0) / layer->row_totals[0]),
                level_name(out, counts, ROW_FACTOR, 0), NUMBER(layer_cell(layer, 0, 0)),
                NUMBER(layer->row_totals[0]),
                phrase_percent(out, layer_cell(layer, 1, 0) / layer->row_totals[1]),
                level_name(out, counts, ROW_FACTOR, 1), NUMBER(layer_cell(layer, 1, 0)),
                NUMBER(layer->row_totals[1]));
    g_autoptr(Result) odds = result_new("odds");
    if (!counts_odds(out->ctx, counts, false, counts->level, odds))
        return false;
    const Table *ratios = result_find_table(odds, "ratios");
    bool zero = layer->cells[0] == 0 || layer->cells[1] == 0 || layer->cells[2] == 0 || layer->cells[3] == 0;
    say_odds(out, counts, zero ? "With 0.5 added to each cell, as one is empty, the" : "The",
             odds_change(out, explain_cell(ratios, "ratio", 0), explain_cell(ratios, "lower", 0),
                         explain_cell(ratios, "upper", 0), counts->level));
    return true;
}

static void say_strength(Explanation *out, const Counts *counts) {
    const Layer *layer = &counts->marginal;
    double rows = 0, columns = 0;
    for (size_t row = 0; row < layer->rows; row++)
        rows += layer->row_totals[row] > 0;
    for (size_t column = 0; column < layer->columns; column++)
        columns += layer->column_totals[column] > 0;
    explain_say(
        out,
        "On a scale from 0 (no association) to 1 (complete), its strength in these data is %s (Cramér's V).",
        ROUNDED(sqrt(layer_discrepancy(layer).pearson / layer->total / (fmin(rows, columns) - 1)), 2));
}

static void say_common_odds(Explanation *out, const Result *subject, const Counts *counts) {
    const Layer *all = &counts->marginal;
    const char *layers = counts->names[LAYER_FACTOR];
    double common = explain_value(subject, "common_odds"), varying = p_of(out, subject, "breslow_day");
    if (counts->rows != 2 || counts->columns != 2 || isnan(explain_value(subject, "lower")))
        return;
    say_odds(out, counts, phrase(out, "Pooled over comparisons within each level of %s, the", layers),
             odds_change(out, common, explain_value(subject, "lower"), explain_value(subject, "upper"),
                         counts->level));
    if (varying < 0.05)
        explain_say(out,
                    "But there is %s that this ratio varies with %s (%s), so one figure may mislead; `odds` "
                    "gives each.",
                    phrase_evidence(varying), layers, phrase_p(out, varying));
    double crude = all->cells[0] * all->cells[3] / (all->cells[1] * all->cells[2]);
    if (isfinite(log(crude)) && fabs(log(crude / common)) > 0.2)
        explain_say(out,
                    "Ignoring %s, the odds ratio would be %s%s, so it matters whether that is allowed for.",
                    layers, phrase_number(out, crude),
                    (crude > 1) != (common > 1) ? ", in the other direction (Simpson's paradox)" : "");
}

bool explain_counts(Explanation *out, const Result *subject) {
    const Counts *counts = subject->object;
    const char *const *names = counts->names;
    explain_topic(out, explain_heading(subject));
    if (counts_discrepancy(counts).df == 0) {
        explain_say(out, "The cases lie at too few levels for anything to be compared.");
        return true;
    }
    if (counts->factor_count == 1) {
        say_evidence(out, subject, phrase(out, "the shares of %s differ from those expected", names[0]));
        say_departures(out, counts, "the expected shares");
    } else if (counts->factor_count == 3) {
        say_evidence(out, subject,
                     phrase(out, "%s and %s are associated within at least one level of %s", names[0],
                            names[1], names[2]));
        say_common_odds(out, subject, counts);
        explain_evidence(
            out, p_of(out, subject, "cmh"),
            phrase(out, "they are associated in one consistent way across the levels of %s", names[2]));
    } else {
        bool two_by_two = counts->rows == 2 && counts->columns == 2;
        if (two_by_two && !say_two_by_two(out, counts))
            return false;
        say_evidence(out, subject, phrase(out, "%s and %s are associated", names[0], names[1]));
        if (!two_by_two) {
            say_strength(out, counts);
            say_departures(out, counts, "independence");
        }
    }
    explain_topic(out, "What to doubt");
    explain_say(out, "The tests take each case to be counted once, and to be independent of the others.%s",
                counts->whole
                    ? ""
                    : " These counts are not whole numbers, so they may not be counts of cases at all.");
    if (counts->factor_count > 1)
        explain_no_cause(out);
    return true;
}
