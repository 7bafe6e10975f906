#include "model/explain/cells.h"

#include "model/explain/effects.h"
#include "model/explain/steps.h"

enum { MOST_TOLD = 15, MOST_MEANS = 1000 };

/* The cell whose log count is furthest above what its row and its column would give. */
static size_t most_favoured(Explanation *out, const Combination *means, size_t rows, size_t columns) {
    double *row_means = arena_make(out->arena, double, rows + columns), *column_means = row_means + rows;
    for (size_t cell = 0; cell < rows * columns; cell++) {
        row_means[cell / columns] += means[cell].value / (double)columns;
        column_means[cell % columns] += means[cell].value / (double)rows;
    }
    size_t best = 0;
    double most = -INFINITY;
    for (size_t cell = 0; cell < rows * columns; cell++) {
        double excess = means[cell].value - row_means[cell / columns] - column_means[cell % columns];
        best = excess > most ? cell : best;
        most = fmax(most, excess);
    }
    return best;
}

static bool say_association(Explanation *out, const Margins *margins, Setting a, Setting b) {
    const Model *model = margins->combiner.model;
    MarginalRows rows;
    Combination *means = margins_rows(margins, a, b, &rows) ? margins_means(margins, rows, 0) : NULL;
    if (!means)
        return false;
    if (rows.count > 4) {
        size_t columns = setting_size(b), cell = most_favoured(out, means, setting_size(a), columns);
        explain_say(out, "Between %s and %s, the combination that the fit favours most is %s with %s.",
                    a.predictor->name, b.predictor->name, steps_label(out, a, cell / columns),
                    steps_label(out, b, cell % columns));
        return true;
    }
    for (size_t cell = 1; cell < 4; cell++)
        combination_add(model, means, cell == 3 ? 1 : -1, means + cell);
    Estimate odds = combination_estimate(model, means, model->settings.level);
    Change change = phrase_ratio(out, (Interval){odds.value, odds.lower, odds.upper, model->settings.level},
                                 "odds ratio");
    explain_say(out, "Compared with %s, the odds of %s are %s at %s (%s%s).", steps_label(out, a, 0),
                steps_label(out, b, 1), change.size, steps_label(out, a, 1), change.detail,
                change.uncertain ? "; the direction is uncertain" : "");
    return true;
}

static bool say_associations(Explanation *out, const Model *model) {
    const Formula *formula = &model->frame->formula;
    Margins margins;
    if (!margins_start(out->ctx, out->arena, model, &margins))
        return false;
    for (size_t t = 0, told = 0; t < formula_ordinary_count(formula) && told < MOST_TOLD; t++) {
        PredictorSet set = margins.predictors->of_term[t];
        const Predictor *each = margins.predictors->each;
        told += set.count > 1;
        if (set.count > 2) {
            explain_say(
                out,
                "The term %s lets the association of any two of those factors vary with the rest, so those "
                "above are averages.",
                term_name(out->arena, formula, formula->terms[t]));
        } else if (set.count == 2) {
            Setting a = {&each[set.at[0]], each[set.at[0]].typical},
                    b = {&each[set.at[1]], each[set.at[1]].typical};
            if (setting_size(a) * setting_size(b) <= MOST_MEANS && !say_association(out, &margins, a, b))
                return false;
        }
    }
    return true;
}

static void say_fit(Explanation *out, const Result *subject, const Model *model) {
    if (model->df_residual == 0) {
        explain_say(out, "The model is saturated: it gives back every count, so its fit cannot be tested.");
        return;
    }
    double p = explain_value(subject, "p");
    explain_evidence(out, p, "the model leaves out some association");
    const Table *cells = result_find_table(subject, "cells");
    const double *residuals = cells->columns[cells->count - 1]->numbers;
    size_t worst = 0, factors = model->frame->extra_count;
    for (size_t cell = 1; cell < cells->rows; cell++)
        worst = fabs(residuals[cell]) > fabs(residuals[worst]) || isnan(residuals[worst]) ? cell : worst;
    const char **levels = arena_make(out->arena, const char *, factors);
    for (size_t d = 0; d < factors; d++)
        levels[d] = phrase(out, "%s = %s", table_name(cells, d), explain_label(out, cells, d, worst));
    if (p < 0.05)
        explain_say(out, "It fits worst at %s: a count of %s, where it expects %s.",
                    phrase_list(out, levels, factors), NUMBER(model->response.y[worst]),
                    phrase_number(out, model->fitted->numbers[worst]));
}

bool explain_cells(Explanation *out, const Result *subject) {
    const Model *model = subject->object;
    const Value *meaning = result_find_value(subject, "meaning");
    bool empty = result_warns(subject, "empty_cells") || model->separated;
    if (meaning)
        explain_say(out, "What it assumes: %s.", meaning->text);
    explain_topic(out, "How well it fits");
    say_fit(out, subject, model);
    explain_topic(out, "The associations in it, with the other factors held the same");
    if (!empty && (!say_associations(out, model) || !explain_distances(out, subject)))
        return false;
    explain_topic(out, "What to doubt");
    if (empty)
        explain_say(out, "Some combinations have no cases, so some associations have no finite estimate, and "
                         "none is given.");
    if (result_warns(subject, "small_expected"))
        explain_say(out, "Many expected counts are below 5, so the p of the fit is rough.");
    explain_say(
        out,
        "The model takes each case to be counted once, and to be independent of the others. `anova` tests "
        "each association.");
    explain_no_cause(out);
    return true;
}
