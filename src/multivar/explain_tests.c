#include "multivar/explain_tests.h"

#include "multivar/row_names.h"
#include "result/explanation.h"

enum { MOST_TOLD = 30 };

static bool explain_mantel(Explanation *out, const Result *subject) {
    explain_topic(out, explain_heading(subject));
    explain_say(out, "The correlation between the dissimilarities is %s.",
                phrase_number(out, explain_value(subject, "statistic")));
    explain_evidence(out, explain_value(subject, "p"),
                     "rows far apart in one matrix tend to be far apart in the other");
    explain_topic(out, "What to doubt");
    explain_say(out, "The test takes the rows to be independent. If both matrices follow a spatial pattern, "
                     "p is too small.");
    explain_no_cause(out);
    return true;
}

void explain_terms(Explanation *out, const Table *anova, const char *column, double total) {
    for (size_t row = 0; row < MIN(anova->rows - 1, MOST_TOLD); row++) {
        const char *term = explain_label(out, anova, 0, row);
        explain_say(out, "%s accounts for %s of the variation among the rows%s.", term,
                    phrase_percent(out, explain_cell(anova, column, row) / total),
                    row ? ", beyond the terms before it" : "");
        explain_evidence(out, explain_cell(anova, "p", row), phrase(out, "the rows differ with %s", term));
    }
}

static bool explain_permanova(Explanation *out, const Result *subject) {
    explain_topic(out, explain_heading(subject));
    explain_terms(out, result_find_table(subject, "anova"), "r2", 1);
    explain_topic(out, "What to doubt");
    explain_say(out,
                "Groups that differ only in spread can give a small p too; `dispersion` tests for that.");
    explain_no_cause(out);
    return true;
}

static bool explain_dispersion(Explanation *out, const Result *subject) {
    const Table *groups = result_find_table(subject, "groups");
    size_t least = 0, most = 0;
    for (size_t row = 1; row < groups->rows; row++) {
        double distance = explain_cell(groups, "distance", row);
        least = distance < explain_cell(groups, "distance", least) ? row : least;
        most = distance >= explain_cell(groups, "distance", most) ? row : most;
    }
    double low = explain_cell(groups, "distance", least), high = explain_cell(groups, "distance", most);
    explain_topic(out, explain_heading(subject));
    explain_say(out, "A row's mean distance from the centre of its group runs from %s in %s to %s in %s.",
                phrase_apart(out, low, high - low), explain_label(out, groups, 0, least),
                phrase_apart(out, high, high - low), explain_label(out, groups, 0, most));
    explain_evidence(out, explain_value(subject, "p"), "some groups are more varied than others");
    return true;
}

static bool explain_envfit(Explanation *out, const Result *subject) {
    const Table *fits = result_find_table(subject, "fits");
    explain_topic(out, explain_heading(subject));
    for (size_t row = 0; row < MIN(fits->rows, MOST_TOLD); row++) {
        const char *term = explain_label(out, fits, 0, row),
                   *share = phrase_percent(out, explain_cell(fits, "r2", row));
        double across = explain_cell(fits, "dim1", row), up = explain_cell(fits, "dim2", row);
        bool second = fabs(up) > fabs(across);
        if (isnan(across))
            explain_say(out, "%s accounts for %s of the scatter of the rows in the map.", term, share);
        else
            explain_say(out, "The two axes fit %s of the variance of %s, which mostly %s along dim%d.", share,
                        term, (second ? up : across) > 0 ? "rises" : "falls", 1 + second);
        explain_evidence(out, explain_cell(fits, "p", row),
                         phrase(out, "%s goes with a row's place in the map", term));
    }
    explain_topic(out, "What to doubt");
    explain_say(out, "Each term is fitted alone, and a number as a plane. One that went into the ordination "
                     "is bound to fit it.");
    explain_no_cause(out);
    return true;
}

static bool explain_manova(Explanation *out, const Result *subject) {
    enum { TESTS = 4 }; /* for each term, of which Pillai's is the first */
    const Table *tests = result_find_table(subject, "tests");
    explain_topic(out, explain_heading(subject));
    for (size_t row = 0; row < MIN(tests->rows, (size_t)TESTS * MOST_TOLD); row += TESTS)
        explain_evidence(
            out, explain_cell(tests, "p", row),
            phrase(out, "the responses, taken together, differ with %s", explain_label(out, tests, 0, row)));
    explain_topic(out, "What to doubt");
    explain_say(out, "Each p is that of Pillai's trace, which suffers least if the covariances differ among "
                     "groups. It does "
                     "not say which responses differ; `lm` on each shows that.");
    explain_no_cause(out);
    return true;
}

static bool explain_cancor(Explanation *out, const Result *subject) {
    const Table *components = result_find_table(subject, "components");
    explain_topic(out, explain_heading(subject));
    explain_say(out,
                "The highest correlation between a weighted sum of the one set of columns and one of the "
                "other is %s.",
                phrase_number(out, explain_cell(components, "correlation", 0)));
    explain_evidence(out, explain_cell(components, "p", 0), "the two sets are related");
    if (components->rows > 1)
        explain_evidence(out, explain_cell(components, "p", 1),
                         "they are related in more ways than that one");
    explain_topic(out, "What to doubt");
    explain_say(out,
                "The weights were chosen to make the correlation high, so in new rows it would be lower.");
    explain_no_cause(out);
    return true;
}

static bool explain_outliers(Explanation *out, const Result *subject) {
    const Table *farthest = result_find_table(subject, "farthest");
    double rows = explain_value(subject, "n");
    explain_topic(out, explain_heading(subject));
    explain_say(
        out,
        "Of the %.0f rows, %.0f had p below 0.001; if the columns were jointly normal, %s would on average.",
        rows, explain_value(subject, "unusual"), phrase_number(out, rows / 1000));
    explain_say(out, "The farthest from the rest is %s (%s).",
                row_called(out->arena, farthest->columns[0], 0),
                phrase_p(out, explain_cell(farthest, "p", 0)));
    explain_topic(out, "What to doubt");
    explain_say(out, "An unusual row need not be a wrong one. Several together can hide each other, as they "
                     "move the centroid "
                     "and widen the spread.");
    return true;
}

static bool explain_missing(Explanation *out, const Result *subject) {
    double rows = explain_value(subject, "n"), complete = explain_value(subject, "complete");
    explain_topic(out, explain_heading(subject));
    if (complete == rows) {
        explain_say(out, "No value is missing.");
        return true;
    }
    explain_say(out, "An analysis of all these columns would leave out %.0f of the %.0f rows, or %s.",
                rows - complete, rows, phrase_percent(out, 1 - complete / rows));
    explain_evidence(out, explain_value(subject, "p"), "the rows that lack values differ from the others");
    explain_topic(out, "What to doubt");
    explain_say(out, "No test can tell whether a value is missing because of what it would have been. If the "
                     "other columns "
                     "account for the gaps, `impute, method=multiple` allows for them.");
    return true;
}

const ResultKind envfit_kind = {"fit onto an ordination", "run `envfit`", .explain = explain_envfit};
const ResultKind manova_kind = {"MANOVA", "run `manova`", .explain = explain_manova};
const ResultKind cancor_kind = {"canonical correlation", "run `cancor`", .explain = explain_cancor};
const ResultKind outliers_kind = {"search for outliers", "run `outliers`", .explain = explain_outliers};
const ResultKind missing_kind = {"count of missing values", "run `missing`", .explain = explain_missing};
const ResultKind mantel_kind = {"Mantel test", "run `mantel`", .explain = explain_mantel};
const ResultKind permanova_kind = {"PERMANOVA", "run `permanova`", .explain = explain_permanova};
const ResultKind dispersion_kind = {"test of dispersion", "run `dispersion`", .explain = explain_dispersion};
