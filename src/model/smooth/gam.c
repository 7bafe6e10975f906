#include "model/smooth/gam.h"

#include "frame/builder.h"
#include "model/glm.h"
#include "model/report.h"
#include "model/smooth/smooths.h"
#include "model/suits.h"
#include "numeric/distributions.h"
#include "result/explanation.h"

static bool is_penalised(const Smooths *smooths) {
    return smooths->each[0].term->smoother == SMOOTHER_PENALISED;
}

static bool check_size(Context *ctx, const Model *model) {
    ArrayExtremes range = array_extremes(model->response.y, model->frame->count);
    double size = fmax(-range.low, range.high);
    return size == 0 || (size > 1e-100 && size < 1e100) ||
           refuse_at(ctx, model->frame->response.span,
                     "`%s` is too %s for its squares to be summed; change its units",
                     model->frame->response.name, size > 1 ? "large" : "small");
}

static const Design *design_on(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame) {
    return smooths_design(ctx, arena, model->state, frame, model->settings.sum_to_zero);
}

static bool fit(Context *ctx, Model *model) {
    if (formula_ordinary_count(&model->frame->formula) == model->frame->formula.term_count)
        return (model->kind = &glm_kind)->fit(ctx, model);
    Smooths *smooths = smooths_new(ctx, model->arena, model->frame);
    model->state = smooths;
    if (!smooths || !(model->design = design_on(ctx, model->arena, model, model->frame)) ||
        !linear_model_start(ctx, model) || !check_size(ctx, model))
        return false;
    SmoothFit *fits = arena_make(model->arena, SmoothFit, smooths->count);
    bool *bends = arena_make(model->arena, bool, model->count);
    for (size_t i = 0; i < smooths->bends; i++)
        bends[smooths->columns[i]] = true;
    model->smooths = fits;
    model->bends = bends;
    return (is_penalised(smooths) ? fit_penalised : fit_by_local_scoring)(ctx, model, smooths, fits);
}

static bool show_penalised(Context *ctx, const Model *model, Result *result) {
    const Smooths *smooths = model->state;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text knots edf df statistic p");
    for (size_t s = 0; s < smooths->count; s++) {
        const SmoothTerm *term = smooths->each[s].term;
        SmoothFit fit = model->smooths[s];
        builder_text(rows, term->name);
        builder_numbers(rows, (double)term->knots, fit.edf, fit.df, fit.statistic, fit.p);
        if (fit.edf > 0.92 * (double)(term->knots - 1) && term->knots < smooths->each[s].distinct)
            result_note(result,
                        "`%s` uses nearly all that its %zu knots allow. See if a larger k changes it.",
                        term->name, term->knots);
    }
    TableStyle style = {"Smooths by REML, each tested against no effect; an edf of 1 is a straight line",
                        isinf(model->df_tests) ? "df=test df,statistic=χ²" : "df=test df,statistic=F",
                        .show_missing = true};
    return result_show_table(result, "smooths", builder_finish(rows), style);
}

static bool show_scored(Context *ctx, const Model *model, Result *result) {
    const Smooths *smooths = model->state;
    bool fixed = isinf(model->df_tests);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text df_nonparametric statistic p");
    for (const Smooth *smooth = smooths->each; smooth < smooths->each + smooths->count; smooth++) {
        double rise = MAX(smooth->rise, 0), f = rise / smooth->curve / (model->scale * model->scale);
        builder_text(rows, smooth->term->name);
        builder_numbers(rows, smooth->curve, fixed ? rise : f, f_upper(f, smooth->curve, model->df_tests));
    }
    TableStyle style = {"Smooths by local scoring, each tested against a straight line",
                        fixed ? "df_nonparametric=curve df,statistic=χ²"
                              : "df_nonparametric=curve df,statistic=F",
                        .show_missing = true};
    return result_show_table(result, "smooths", builder_finish(rows), style);
}

static const char *title_of(Arena *arena, const Model *model) {
    return model_is_normal(model) ? "Additive model" : model_title(arena, model, "additive model");
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    const Smooths *smooths = model->state;
    const Family *family = model->settings.family;
    if (!glm_report_deviances(ctx, model, result) ||
        !report_coefficients(ctx, model, title_of(result->arena, model), result) ||
        !(is_penalised(smooths) ? show_penalised : show_scored)(ctx, model, result))
        return false;
    for (const Smooth *smooth = smooths->each; smooth < smooths->each + smooths->count; smooth++)
        if (model->aliased[smooth->line])
            result_note(result,
                        "Other terms give the straight line between the ends of `%s`, which keeps only the "
                        "bends about it.",
                        smooth->term->name);
    result_number(result, "edf", model_df_used(model));
    double null_deviance = result_find_value(result, "null_deviance")->number;
    result_number(result, "explained", null_deviance > 0 ? 1 - model->deviance / null_deviance : NAN);
    glm_show_deviances(model, result);
    if (model_is_normal(model))
        result_number(result, "sigma", model->scale);
    result_show_values(result, model_is_normal(model)
                                   ? "Residual SD {sigma}; share of the deviance explained {explained}"
                               : family->fixed_scale
                                   ? "Share of the deviance explained {explained}"
                                   : "Dispersion {dispersion}; share of the deviance explained {explained}");
    return true;
}

static void explain(Explanation *out, const Model *model) {
    const Smooths *smooths = model->state;
    explain_topic(out, "Its curves");
    for (size_t s = 0; s < smooths->count; s++) {
        const char *x = smooths->each[s].term->predictor;
        SmoothFit fit = model->smooths[s];
        const char *shape = fit.edf < 1.3   ? "is nearly straight"
                            : fit.edf < 3.5 ? "bends gently"
                                            : "bends freely";
        if (!isnan(fit.p) && !model->separated)
            explain_say(out,
                        "The curve in %s %s, on %s effective df, and there is %s that it is not flat (%s).",
                        x, shape, ROUNDED(fit.edf, 2), phrase_evidence(fit.p), phrase_p(out, fit.p));
    }
    explain_say(out,
                "`plot partial` draws each. A curve is least sure at its ends, and beyond them it only goes "
                "on straight.");
}

const ModelKind gam_kind = {
    fit,
    describe,
    linear_model_linearise,
    .design_on = design_on,
    .explain = explain,
    .lacks = {[NEED_NO_PENALTY] =
                  "a gam restrains its smooths; use `anova` and `plot partial`, or fit `lm` with poly()"},
    .noun = "an additive model"};
