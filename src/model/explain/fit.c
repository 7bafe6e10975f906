/* A fitted model: what it is, its effects, its fit, and what to doubt. */
#include "model/checks.h"
#include "model/explain/cells.h"
#include "model/explain/effects.h"
#include "model/explain/explain.h"
#include "model/explain/scale.h"
#include "model/gof.h"
#include "model/influence.h"
#include "model/report.h"
#include "model/suits.h"
#include "model/vif.h"
#include "stats/largest.h"

static void say_what_it_is(Explanation *out, const Model *model) {
    const ModelFrame *frame = model->frame;
    bool counted = model->settings.cells || (model->levels && frame->weights.width);
    const char *kind = model->kind->noun        ? phrase(out, "%s, fitted", model->kind->noun)
                       : model->settings.cells  ? "a log-linear model of a table of counts, fitted"
                       : !model->design         ? "a curve, fitted by least squares"
                       : model_is_normal(model) ? "a linear model, fitted"
                       : model->levels          ? phrase(out, "a logit model for the %d levels of %s, fitted",
                                                         model->levels->count, frame->response.name)
                       : model_is_logistic(model)
                           ? "a logistic model, fitted"
                           : phrase(out, "a generalized linear model (%s family, %s link), fitted",
                                    model->settings.family->name, model->settings.link->name);
    explain_topic(out, phrase(out, "The model %s", frame->text));
    explain_say(
        out, "This is %s to %zu %s%s%s.%s", kind, model->n, counted ? "case" : "row", text_plural(model->n),
        frame->weights.width && !counted ? phrase(out, ", weighted by %s", frame->weights.name) : "",
        model->settings.errors == ERRORS_SURVEY ? " Its intervals allow for the survey's weights."
        : model->settings.clustered
            ? phrase(out, " Its intervals allow for likeness within each of %zu clusters.", model->clusters)
        : model->settings.errors != ERRORS_USUAL ? " Its intervals are robust to unequal scatter."
                                                 : "");
}

static Interval coefficient_interval(const Model *model, size_t j) {
    Estimate each = coefficient_estimate(model, j, model->settings.level);
    return (Interval){each.value, each.lower, each.upper, model->settings.level};
}

static void say_parameters(Explanation *out, const Model *model) {
    explain_topic(out, "Its parameters");
    for (size_t j = 0; j < model->count; j++) {
        Interval interval = coefficient_interval(model, j);
        if (model->aliased[j])
            explain_say(out, "The parameter %s cannot be told apart from the others.", model->names[j]);
        else
            explain_say(out, "The estimate of %s is %s (%s).", model->names[j],
                        phrase_apart(out, interval.value, interval.upper - interval.lower),
                        phrase_interval(out, interval));
    }
    explain_say(
        out,
        "These intervals treat the curve as straight in its parameters near the fit; `confint` does not.");
}

/* The model with no terms says only what the response is overall. */
static bool say_overall(Explanation *out, const Model *model) {
    ResponseScale scale;
    if (model->levels || model->count != 1 || model->separated ||
        (model->frame->offset && !model_ratio_name(model))) {
        explain_say(out, "It has no predictors, so there is nothing to compare.");
        return true;
    }
    if (!scale_of(out, model, 0, &scale))
        return false;
    Interval linear = coefficient_interval(model, 0);
    double ends[] = {linear.value, linear.lower, linear.upper};
    for (int i = 0; i < 3; i++)
        ends[i] = scale.form == AS_RATIO ? exp(scale.log_base * ends[i]) : scale_response(&scale, ends[i]);
    Interval own = {ends[0], MIN(ends[1], ends[2]), MAX(ends[1], ends[2]), linear.level};
    explain_say(out, "It has no predictors. Over all rows, %s %s %s (%s).", scale.subject, scale.verb,
                phrase_apart(out, own.value, own.upper - own.lower), phrase_interval(out, own));
    return true;
}

static void say_least_squares_fit(Explanation *out, const Result *subject, const Model *model) {
    const char *name = model->frame->response.name;
    double r2 = explain_value(subject, "r2"), adjusted = explain_value(subject, "adj_r2");
    if (explain_value(subject, "df_model") > 0 && !model->frame->formula.intercept)
        explain_say(out, "With no intercept, R² compares the fit with zero and not with the mean, so it "
                         "flatters the model.");
    else if (explain_value(subject, "df_model") > 0 && !isnan(r2))
        explain_say(out, "The model accounts for %s of the variation in %s (R²)%s.", phrase_percent(out, r2),
                    name,
                    r2 - adjusted < 0.05 ? ""
                    : adjusted > 0 ? phrase(out, ", or %s once the number of its coefficients is allowed for",
                                            phrase_percent(out, adjusted))
                                   : ", which is no more than as many unrelated predictors would");
    const Node *response = node_bare(model->frame->response.parts[0]);
    if (!model->response.weights && node_is_call(response, "log") && response->count == 1)
        explain_say(out,
                    "Single values of %s typically lie within a factor of about %s of the fit (from the "
                    "residual SD).",
                    node_text(out->arena, response->children[0]),
                    phrase_apart(out, exp(model->scale), model->scale));
    else if (!model->response.weights)
        explain_say(out, "Single values of %s typically lie about %s from the fit (the residual SD).", name,
                    phrase_number(out, model->scale));
}

static bool say_fit(Explanation *out, const Result *subject, const Model *model) {
    bool any_terms = model->frame->formula.term_count > 0;
    double share = 1 - model->deviance / explain_value(subject, "null_deviance"),
           p = explain_value(subject, "p"), auc;
    explain_topic(out, "How well it fits");
    if (model->kind->least_squares) {
        say_least_squares_fit(out, subject, model);
    } else if (any_terms && !model->levels && model->response.binary) {
        if (!gof_auc(out->ctx, model, &auc))
            return false;
        if (!isnan(auc))
            explain_say(
                out,
                "Given one success and one failure, the model gives the success the higher chance %s of the "
                "time (the area under the ROC curve; guessing gets 50%%). It would do less well on new rows.",
                phrase_percent(out, auc));
    } else if (any_terms && model->frame->formula.intercept && share >= 0) {
        explain_say(out, "The model accounts for %s of the deviance, which plays the part of variation here.",
                    phrase_percent(out, share));
    }
    if (model->frame->formula.term_count > 1 && model->frame->formula.intercept &&
        explain_value(subject, "df_model") > 0 && !isnan(p))
        explain_evidence(
            out, p,
            phrase(out, "the predictors, taken together, are related to %s", model->frame->response.name));
    return true;
}

static bool doubt_assumptions(Explanation *out, const Model *model) {
    Checks checks;
    if (model->levels || model->settings.errors == ERRORS_SURVEY || !checks_possible(model))
        return true;
    if (!checks_run(out->ctx, out->arena, model, &checks))
        return false;
    const char **passed = NULL;
    size_t count = 0;
    for (const Check *check = checks.each; check < checks.each + checks.count; check++) {
        const Check *gravest =
            check; /* of those on one assumption, the first with the worst verdict speaks */
        for (const Check *other = checks.each; other < checks.each + checks.count; other++)
            if (text_equal(other->assumption, check->assumption) &&
                (other->verdict > gravest->verdict ||
                 (other->verdict == gravest->verdict && other < gravest)))
                gravest = other;
        if (gravest == check && check->verdict == VERDICT_DOUBTFUL)
            explain_say(out, "There is doubt about %s (%s). %s", check->assumption, phrase_p(out, check->p),
                        check->advice);
        else if (gravest == check && (check->verdict == VERDICT_NO_SIGN || check->verdict == VERDICT_SLIGHT))
            *arena_push(out->arena, passed, count) = check->assumption;
    }
    g_autofree char *list = text_list(passed, count, "", "or");
    if (count)
        explain_say(out, "The residuals cast no serious doubt on %s, %s.", list,
                    model->n < 30 ? "but so few rows would show only a gross fault"
                                  : "which is not proof; `check` has the tests");
    return true;
}

/* Leverages cost as much as the fit again for each coefficient, so a very large model goes without. */
static bool doubt_single_rows(Explanation *out, const Model *model) {
    const ModelFrame *frame = model->frame;
    if (model->levels || model->separated || !checks_possible(model) || model_lacks(model, NEED_LEVERAGE) ||
        (double)frame->count * (double)model->count > 5e7)
        return true;
    g_autoptr(Table) cases = influence_cases(out->ctx, model, NULL);
    const double *cook = cases ? table_column(cases, "cook")->numbers : NULL;
    g_autoptr(Rows) worst = cases ? largest_rows(out->ctx, cook, cases->rows, 1) : NULL;
    if (!worst || worst->count == 0)
        return worst;
    size_t row = rows_at(frame->rows, worst->at[0]);
    /* Where the scatter is more than the family allows, every distance is inflated alike. */
    double excess =
        model->settings.family->fixed_scale ? fmax(model->pearson_squares / model->df_residual, 1) : 1;
    const char *label = frame->source->labels
                            ? value_label(column_value(frame->source->labels, row), &(NumberText){0})
                            : NULL;
    if (cook[worst->at[0]] > 0.5 * excess)
        explain_say(out,
                    "Row %zu%s has a strong pull on the fit (Cook's distance %s). Check it, and see whether "
                    "the conclusions hold without it; `diagnose` lists such rows.",
                    row + 1, label ? phrase(out, " (%s)", label) : "", ROUNDED(cook[worst->at[0]], 2));
    return true;
}

/* Whether it shares no predictor with another term, as x does with I(x^2) and with x:z. */
static bool stands_alone(const Predictors *predictors, size_t term) {
    PredictorSet set = predictors->of_term[term];
    for (size_t i = 0; i < set.count; i++)
        if (predictors->each[set.at[i]].in_terms > 1)
            return false;
    return true;
}

static bool doubt_overlap(Explanation *out, const Model *model, const Predictors *predictors) {
    const Formula *formula = &model->frame->formula;
    size_t count = 0;
    if (model->rank < model->count) {
        explain_say(out, "The data cannot estimate %s: an empty cell, or a combination of other terms.",
                    coefficient_list(out->arena, model, model->aliased, &count));
        return true;
    }
    if (!predictors || formula->term_count < 2 || !formula->intercept || model->separated || model->levels ||
        model_lacks(model, NEED_NO_PENALTY))
        return true;
    const Inflation *each = vif_of_terms(out->ctx, out->arena, model);
    const char **names = NULL;
    for (size_t t = 0; each && t < formula->term_count; t++)
        if (each[t].widening > SERIOUS_WIDENING && stands_alone(predictors, t))
            *arena_push(out->arena, names, count) = term_name(out->arena, formula, formula->terms[t]);
    if (count)
        explain_say(out,
                    "The other predictors nearly determine %s%s (`vif`), so separate effects are hard to "
                    "tell apart, and their intervals are wide.",
                    count > 1 ? "each of " : "", phrase_list(out, names, count));
    return each || context_recover(out->ctx);
}

static void doubt_amount(Explanation *out, const Model *model) {
    const ModelFrame *frame = model->frame;
    double successes = 0, trials = 0, slopes = round(model_df_used(model)) - frame->formula.intercept;
    for (size_t row = 0; !model->levels && model->response.binary && row < frame->count; row++) {
        trials += response_weight(&model->response, row);
        successes += response_weight(&model->response, row) > 0
                         ? response_weight(&model->response, row) * model->response.y[row]
                         : 0;
    }
    double rarer = fmin(successes, trials - successes);
    if (trials > 0 && rarer < 10 * slopes && model->settings.errors != ERRORS_SURVEY)
        explain_say(out,
                    "The rarer outcome has only %s cases for %s coefficient%s besides the intercept. With "
                    "under ten each, the intervals are rough%s.",
                    NUMBER(rarer), NUMBER(slopes), slopes == 1 ? "" : "s",
                    model->settings.firth ? "" : " and effects tend to be overstated");
    if (model->settings.clustered && model->clusters < 30)
        explain_say(out, "With only %zu clusters, the intervals are likely to be too narrow.",
                    model->clusters);
    if (frame->dropped * 10 > frame->dropped + frame->count)
        explain_say(out,
                    "Missing values left out %zu of the %zu rows. If those rows differ from the rest, the "
                    "results may not hold for them.",
                    frame->dropped, frame->dropped + frame->count);
}

static bool say_doubts(Explanation *out, const Model *model, const Predictors *predictors) {
    size_t count;
    explain_topic(out, "What to doubt");
    if (model->separated)
        explain_say(out,
                    "Some rows are predicted perfectly, so %s cannot be given a finite estimate. Such an "
                    "association may well be strong, but its printed size and p mean nothing.",
                    coefficient_list(out->arena, model, model->diverging, &count));
    if (model->kind->cumulative && model->count > 0 && model->levels->count > 2)
        explain_say(out,
                    "The model takes each odds ratio to be the same wherever the levels of %s are cut in "
                    "two. To judge that, set its AIC beside that of `multinom`.",
                    model->frame->response.name);
    if (!doubt_assumptions(out, model) || !doubt_single_rows(out, model) ||
        !doubt_overlap(out, model, predictors))
        return false;
    doubt_amount(out, model);
    explain_say(
        out,
        "The intervals take the %s to be independent of each other, which only the study's design can show.",
        model->settings.clustered                   ? "clusters"
        : model_lacks(model, NEED_INDEPENDENT_ROWS) ? "groups"
                                                    : "cases");
    if (!model->design || model->frame->formula.term_count > 0)
        explain_no_cause(out);
    return true;
}

bool explain_model(Explanation *out, const Result *subject) {
    const Model *model = subject->object;
    const Predictors *predictors = NULL;
    say_what_it_is(out, model);
    report_doubts(model, out->result);
    if (!model->converged || isnan(model->deviance)) {
        explain_say(out, "The fit did not converge, so its numbers are not estimates, and there is nothing "
                         "to read from them.");
        return true;
    }
    if (model->settings.cells)
        return explain_cells(out, subject);
    if (model->df_tests <= 0 || (model->df_residual <= 0 && !model->settings.family->fixed_scale)) {
        explain_say(out, "Nothing is left over to estimate its error, so it cannot say how sure any estimate "
                         "is. Fit fewer terms.");
        return true;
    }
    if (model->perfect) {
        explain_say(out,
                    "It fits every row to within rounding, so it has no error to judge its estimates by.");
        return true;
    }
    if (checks_overdispersed(model))
        explain_say(out, OVERDISPERSED);
    if (!model->design)
        say_parameters(out, model);
    else if (!(model->frame->formula.term_count ? explain_effects(out, model, &predictors)
                                                : say_overall(out, model)))
        return false;
    if (model->kind->explain)
        model->kind->explain(out, model);
    return explain_distances(out, subject) && say_fit(out, subject, model) &&
           say_doubts(out, model, predictors);
}
