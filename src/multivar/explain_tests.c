#include "multivar/explain_tests.h"

#include "result/explanation.h"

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

static bool explain_permanova(Explanation *out, const Result *subject) {
    const Table *anova = result_find_table(subject, "anova");
    explain_topic(out, explain_heading(subject));
    for (size_t row = 0; row + 1 < anova->rows; row++) {
        const char *term = explain_label(out, anova, 0, row);
        explain_say(out, "%s accounts for %s of the variation among the rows%s.", term,
                    phrase_percent(out, explain_cell(anova, "r2", row)),
                    row ? ", beyond the terms before it" : "");
        explain_evidence(out, explain_cell(anova, "p", row), phrase(out, "the rows differ with %s", term));
    }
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

const ResultKind mantel_kind = {"Mantel test", "run `mantel`", .explain = explain_mantel};
const ResultKind permanova_kind = {"PERMANOVA", "run `permanova`", .explain = explain_permanova};
const ResultKind dispersion_kind = {"test of dispersion", "run `dispersion`", .explain = explain_dispersion};
