/* The results of `anova`, `compare` and `test`, told from their tables. */
#include "model/checks.h"
#include "model/explain/explain.h"

enum { MOST_TOLD = 30 };

typedef struct {
    const char *text, *response;
    AnovaType type;
    size_t count;
    bool *interactions; /* for each term */
    size_t ordinary;    /* the terms after these are distance terms */
    bool overdispersed;
    bool cells; /* of a table of counts, which has no response */
} AnovaFacts;

static double p_of_term(const AnovaFacts *facts, const Table *table, size_t t) {
    return explain_cell(table, t < facts->ordinary ? "p" : "p_simulated", t);
}

static void say_term(Explanation *out, const AnovaFacts *facts, const Table *table, size_t t) {
    const char *name = explain_label(out, table, 0, t);
    double p = p_of_term(facts, table, t), squares = explain_cell(table, "ss", t);
    if (isnan(p)) {
        explain_say(out, "The term %s cannot be tested: %s.", name,
                    explain_cell(table, "df", t) == 0 ? "it adds nothing to the others"
                    : t >= facts->ordinary ? "it has no simulated p, and the nominal one is too small"
                                           : "the fit leaves no way to judge it");
        return;
    }
    const char *size = "";
    if (!isnan(squares) && table->rows > facts->count)
        size = phrase(out,
                      " It accounts for %s of the variation that it and the residuals share (partial eta²).",
                      phrase_percent(out, squares / (squares + explain_cell(table, "ss", facts->count))));
    explain_say(out, "There is %s %s (%s%s).%s", phrase_evidence(p),
                facts->interactions[t]
                    ? phrase(out, "of the %s %s", facts->cells ? "association" : "interaction", name)
                : facts->cells ? phrase(out, "that the levels of %s are not equally common", name)
                               : phrase(out, "that %s is related to %s", facts->response, name),
                t < facts->ordinary ? "" : "simulated ", phrase_p(out, p), size);
}

static bool explain_anova(Explanation *out, const Result *subject) {
    static const char *const meanings[] = {
        "the terms above it, so another order could give other answers",
        "all the others, except those that contain it",
        "all the others, with equal weight for each level of a factor that it interacts with"};
    const AnovaFacts *facts = subject->object;
    const Table *table = result_find_table(subject, "anova");
    explain_topic(out, phrase(out, "The tests of the terms in %s", facts->text));
    if (result_warns(subject, "not_converged") || facts->count == 0) {
        explain_say(out, facts->count
                             ? "A fit behind these tests did not converge, so they cannot be trusted."
                             : "The model has no terms, so there is nothing to test.");
        return true;
    }
    if (facts->overdispersed)
        explain_say(out, OVERDISPERSED);
    if (facts->count > 1)
        explain_say(out, "Each term is tested after allowing for %s.", meanings[facts->type - 1]);
    bool any_large = false, any_interaction = false;
    for (size_t t = 0; t < MIN(facts->count, MOST_TOLD); t++) {
        say_term(out, facts, table, t);
        any_large |= p_of_term(facts, table, t) >= 0.05;
        any_interaction |= facts->interactions[t] && p_of_term(facts, table, t) < 0.05;
    }
    if (facts->count > MOST_TOLD)
        explain_say(out, "The table has %zu more terms.", facts->count - MOST_TOLD);
    explain_topic(out, "How to read them");
    if (any_interaction && !facts->cells)
        explain_say(
            out, "An interaction means that the relation with one predictor depends on another. Start with "
                 "it: the tests of its parts speak only of averages, which may hide opposite effects.");
    if (any_large)
        explain_say(
            out,
            "A large p does not show that a term has no effect, only that these data do not make one clear.");
    if (facts->count >= 5)
        explain_say(out, "Among %zu tests, one p below 0.05 could easily come by chance.", facts->count);
    explain_say(out, "These tests give no direction. `explain` on the model gives sizes with intervals, and "
                     "checks the assumptions; `means` says which levels differ.");
    explain_no_cause(out);
    return true;
}

void explainable_anova(Result *result, const Model *model, AnovaType type) {
    static const ResultKind kind = {"analysis of variance", "make one with `anova`", explain_anova};
    const Formula *formula = &model->frame->formula;
    AnovaFacts *facts = arena_make(result->arena, AnovaFacts, 1);
    *facts = (AnovaFacts){arena_text(result->arena, model->frame->text),
                          arena_text(result->arena, model->frame->response.name),
                          type,
                          formula->term_count,
                          arena_make(result->arena, bool, formula->term_count),
                          model->distances ? formula_ordinary_count(formula) : formula->term_count,
                          !model->settings.cells && checks_overdispersed(model),
                          model->settings.cells};
    for (size_t t = 0; t < formula->term_count; t++)
        facts->interactions[t] = formula->terms[t].count > 1;
    result->kind = &kind;
    result->object = facts;
}

static void say_ranking(Explanation *out, const Table *table, const char *criterion) {
    const char **close = NULL, **behind = NULL;
    size_t best = SIZE_MAX, close_count = 0, behind_count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double delta = explain_cell(table, "delta_aic", row);
        const char *name = explain_label(out, table, 0, row);
        if (delta == 0 && best == SIZE_MAX)
            best = row;
        else if (delta < 2)
            *arena_push(out->arena, close, close_count) = name;
        else if (delta >= 2)
            *arena_push(out->arena, behind, behind_count) =
                phrase(out, "%s (by %s)", name, phrase_number(out, delta));
    }
    if (best == SIZE_MAX) {
        explain_say(out, "These models have no %s, so they cannot be ranked by it.", criterion);
        return;
    }
    explain_say(out,
                "By %s, which weighs fit against the number of parameters, the best of these is %s, with %s "
                "of the weight.",
                criterion, explain_label(out, table, 0, best),
                phrase_percent(out, explain_cell(table, "weight", best)));
    if (close_count)
        explain_say(out, "It leads %s by less than 2, which is too little to choose by.",
                    phrase_list(out, close, close_count));
    if (behind_count)
        explain_say(out, "It leads %s. A lead of 2 to 7 is suggestive, and one over 10 leaves little doubt.",
                    phrase_list(out, behind, behind_count));
}

typedef struct {
    const char *criterion;
    const bool *of_dimensions; /* for each row: its test is one of a distance term's dimensions */
} ComparisonFacts;

static bool explain_comparison(Explanation *out, const Result *subject) {
    const Table *table = result_find_table(subject, "comparison");
    explain_topic(out, "The comparison of models");
    if (result_warns(subject, "not_converged")) {
        explain_say(out, "One of the fits did not converge, so the comparison cannot be trusted.");
        return true;
    }
    const ComparisonFacts *facts = subject->object;
    say_ranking(out, table, facts->criterion);
    if (table_column(table, "p_simulated"))
        explain_say(
            out, "Such criteria favour dimensions that only fit noise, so judge those by their simulated p, "
                 "which is the one given here.");
    for (size_t row = 1; row < MIN(table->rows, MOST_TOLD); row++) {
        const char *names[] = {explain_label(out, table, 0, row - 1), explain_label(out, table, 0, row)};
        double df = explain_cell(table, "df", row),
               p = explain_cell(table, facts->of_dimensions[row] ? "p_simulated" : "p", row);
        double more = explain_cell(table, "df_residual", row - 1) - explain_cell(table, "df_residual", row);
        bool second_larger =
            more != 0 ? more > 0
                      : explain_cell(table, "loglik", row) > explain_cell(table, "loglik", row - 1);
        if (isnan(p) && facts->of_dimensions[row])
            explain_say(out, "There is no sound test between %s and %s: it has no simulated p.", names[0],
                        names[1]);
        else if (isnan(p))
            explain_say(
                out, "There is no test between %s and %s: that needs one to be a smaller case of the other.",
                names[0], names[1]);
        else
            explain_evidence(out, p,
                             phrase(out,
                                    "%s, with %s more parameter%s, describes the population better than %s",
                                    names[second_larger], NUMBER(round(10 * df) / 10), df == 1 ? "" : "s",
                                    names[!second_larger]));
    }
    explain_say(out, "The best of these may still be a poor model, which `check` would show. A p from a "
                     "model that was chosen on the same data is too small.");
    return true;
}

void explainable_comparison(Result *result, const char *criterion, const bool *of_dimensions) {
    static const ResultKind kind = {"comparison of models", "make one with `compare`", explain_comparison};
    result->kind = &kind;
    ComparisonFacts *facts = arena_make(result->arena, ComparisonFacts, 1);
    *facts = (ComparisonFacts){criterion, of_dimensions};
    result->object = facts;
}

static bool explain_restrictions(Explanation *out, const Result *subject) {
    const Table *table = result_find_table(subject, "restrictions");
    explain_topic(out, "The test of equations among the coefficients");
    if (result_warns(subject, "not_converged") || result_warns(subject, "separation")) {
        explain_say(out,
                    "The model's estimates did not settle at finite values, so this test cannot be trusted.");
        return true;
    }
    for (size_t row = 0; row < MIN(table->rows, MOST_TOLD); row++) {
        Change change = phrase_difference(
            out, (Interval){explain_cell(table, "estimate", row), explain_cell(table, "lower", row),
                            explain_cell(table, "upper", row), *(const double *)subject->object});
        explain_say(out, "In %s, the left side is estimated to be %s than the right (%s).",
                    explain_label(out, table, 0, row), change.size, change.detail);
    }
    explain_evidence(out, explain_value(subject, "p"),
                     table->rows == 1 ? "the equation is false" : "at least one of the equations is false");
    explain_say(out, "The test rests on the model's own assumptions; `explain` on the model checks them.");
    return true;
}

void explainable_restrictions(Result *result, double level) {
    static const ResultKind kind = {"test of a model", "make one with `test`", explain_restrictions};
    double *kept = arena_make(result->arena, double, 1);
    *kept = level;
    result->kind = &kind;
    result->object = kept;
}
