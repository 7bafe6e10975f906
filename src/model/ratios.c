#include "model/ratios.h"

#include "frame/builder.h"
#include "model/anova.h"
#include "model/combination.h"
#include "model/report.h"
#include "model/suits.h"

bool require_ratios(Context *ctx, const Model *model, const char *name) {
    return model_ratio_name(model) ||
           refuse(ctx,
                  "%s has the %s link, and only under logit or log is the exponent of a coefficient a ratio; "
                  "fit it with one of those, or use `explain`",
                  name, model->settings.link->name);
}

/* Sets the units of each variable, which start as zeros. */
static bool read_step(Context *ctx, const ModelFrame *frame, RatioStep step, double *units) {
    Suggestion near = {.typed = step.name};
    for (size_t t = 0; t < frame->formula.term_count; t++) {
        const SmoothTerm *smooth = frame->formula.terms[t].smooth;
        if (smooth && (text_equal(smooth->name, step.name) || text_equal(smooth->predictor, step.name)))
            return refuse_at(ctx, step.span, "`%s` is a curve, so it has no one ratio; leave it out of `per`",
                             smooth->name);
    }
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        suggestion_offer(&near, variable->name);
        if (!text_equal(variable->name, step.name))
            continue;
        if (variable_is_factor(variable) || variable->polynomial)
            return refuse_at(ctx, step.span, "`%s` is a %s, so it has no units; leave it out of `per`",
                             step.name, variable->polynomial ? "polynomial" : "factor");
        if (units[v] != 0)
            return refuse_at(ctx, step.span, "`%s` is given twice; give it once", step.name);
        units[v] = step.units;
        return (isfinite(step.units) && step.units != 0) ||
               refuse_at(ctx, step.span, "`per` needs a finite number of units other than 0 for `%s`",
                         step.name);
    }
    return refuse_at(
        ctx, step.span, "the model has no term `%s`%s", step.name,
        suggestion_text(&near, "; name it as the formula does, in backticks if it is not a plain name"));
}

static double units_of_term(Term term, const double *units) {
    double product = 1;
    for (size_t i = 0; i < term.count; i++)
        product *= units[term.variables[i]] != 0 ? units[term.variables[i]] : 1;
    return product;
}

static void say_how_to_read(const Model *model, const RatioStep *steps, size_t count, Result *result) {
    const Formula *formula = &model->frame->formula;
    const char **each = arena_make(result->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        each[i] = arena_printf(result->arena, "%s units of %s", NUMBER(steps[i].units), steps[i].name);
    g_autofree char *list = text_list(each, count, "", "and");
    report_levels(model, result);
    if (count)
        result_say(result, "The ratios are for %s.", list);
    if (formula_is_crossed(formula) && !model->settings.cells)
        result_note(result, "An interaction's row is a ratio of ratios, and the rows of its parts hold only "
                            "where the other part is at 0 or its reference (its average, if coded to sum to "
                            "zero). `explain` works them out at each level.");
    if (model->smooths)
        result_note(result, "A smooth has no one ratio. `explain` gives some along its curve.");
    if (!formula->intercept)
        result_note(result, "With no intercept, the rows of the first factor are not ratios, but each "
                            "level's own odds or rate.");
}

bool ratios_report(Context *ctx, const Model *model, const RatioStep *steps, size_t count, double level,
                   Result *result) {
    const Formula *formula = &model->frame->formula;
    if (!model_require_terms(ctx, model, "odds") || !require_ratios(ctx, model, "the model"))
        return false;
    if (formula->term_count == 0)
        return refuse(ctx, "the model has no terms, so it has no ratios; fit one with a predictor");
    if (formula->terms[0].smooth)
        return refuse(ctx, "the model has only smooths, and a curve has no one ratio; `explain` gives some "
                           "along each, and `plot partial` draws it");
    double *units = arena_make(result->arena, double, formula->variable_count);
    for (size_t i = 0; i < count; i++)
        if (!read_step(ctx, model->frame, steps[i], units))
            return false;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text ratio lower upper p");
    for (size_t j = 0; j < model_reported(model); j++) {
        size_t term = model->term_of[j];
        if (term == NO_TERM)
            continue;
        double times = units_of_term(formula->terms[term], units);
        Estimate each = coefficient_estimate(model, j, level);
        builder_text(rows, model->names[j]);
        builder_numbers(rows, exp(times * each.value), exp(times * (times > 0 ? each.lower : each.upper)),
                        exp(times * (times > 0 ? each.upper : each.lower)), each.p);
    }
    /* Where the odds ratios of pairs tell all, the effects against a geometric mean would only distract. */
    if (model->kind->associations && formula->terms[formula->term_count - 1].count == 2) {
        result_heading(result, "Associations: %s", model->frame->text);
        report_doubts(model, result);
        return result_table(result, "ratios", builder_finish(rows)) &&
               model->kind->associations(ctx, model, level, result);
    }
    const char *name = model_ratio_name(model);
    result_heading(result, "%c%ss: %s", g_ascii_toupper(*name), name + 1, model->frame->text);
    say_how_to_read(model, steps, count, result);
    report_doubts(model, result);
    return result_show_table(result, "ratios", builder_finish(rows),
                             (TableStyle){.headings = interval_headings(result->arena, level),
                                          .own_units = true,
                                          .show_missing = true}) &&
           (!model->kind->associations || model->kind->associations(ctx, model, level, result));
}
