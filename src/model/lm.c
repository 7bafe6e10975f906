/* Linear models. */
#include "frame/builder.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/lsq.h"

static bool fit(Context *ctx, Model *model) {
    LeastSquares *lsq = linear_model_start(ctx, model) ? lsq_new(ctx, model->arena, model->gradient) : NULL;
    if (!lsq)
        return false;
    lsq->responses = (Responses){.response = model_response_less_offset(ctx, model->arena, model),
                                 .weights = model->response.weights};
    double *fitted = model->fitted->numbers;
    if (!lsq->responses.response || !lsq_solve(ctx, lsq) ||
        !lsq_residuals(ctx, lsq, fitted, model->residuals->numbers))
        return false;
    for (size_t row = 0; model->frame->offset && row < model->n; row++)
        fitted[row] += model->frame->offset[row];
    model->solution = lsq;
    model->linear = fitted;
    model->converged = true;
    model->perfect = lsq->perfect_fit;
    model->rank = lsq->rank;
    least_squares_finish(model, lsq->residual_norm);
    return linear_model_finish(ctx, model, lsq->coefficients, lsq->aliased, lsq->root);
}

static bool without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    out->converged = true;
    return lsq_without(ctx, model->solution, dropped, &out->rise, &out->rank);
}

static void warn(const Model *model, Result *result) {
    if (!model->gradient->intercept && model->count > 0)
        result_note(result, "With no intercept, R² and F compare the fit with zero, not with the mean.");
}

/* Without an intercept, the sums of squares are about zero. */
static bool describe(Context *ctx, const Model *model, Result *result) {
    const LeastSquares *lsq = model->solution;
    size_t constant = model->gradient->intercept;
    double explained = linalg_norm(lsq->effects + constant, model->count - constant, 1);
    double unexplained = model->df_residual > 0 ? lsq->residual_norm : 0;
    double total = hypot(explained, unexplained);
    double df_model = (double)(model->rank - constant), df_total = df_model + model->df_residual;
    double f = df_model > 0 ? pow(explained / model->scale, 2) / df_model : NAN;
    if (model_needs_wald(model)) {
        if (!wald_overall(ctx, model, &f))
            return false;
        f /= df_model;
        result_number(result, "df_tests", model->df_tests);
    }
    double p = f_upper(f, df_model, model->df_tests);
    result_number(result, "r2", pow(explained / total, 2));
    result_number(result, "adj_r2", df_model > 0 ? 1 - pow(model->scale / total, 2) * df_total : 0);
    result_number(result, "sigma", model->scale);
    result_number(result, "f", f);
    result_number(result, "df_model", df_model);
    result_number(result, "p", p);
    warn(model, result);

    g_autoptr(Builder) rows = builder_new(ctx, "source:text df ss ms f p");
    builder_text(rows, "Model");
    builder_numbers(rows, df_model, explained * explained,
                    df_model > 0 ? explained * explained / df_model : NAN, f, p);
    builder_text(rows, "Error");
    builder_numbers(rows, model->df_residual, model->deviance, model->scale * model->scale, NAN, NAN);
    builder_text(rows, "Total");
    builder_numbers(rows, df_total, explained * explained + model->deviance);
    if (!report_coefficients(ctx, model, "Linear model", result) ||
        !result_table(result, "overall", builder_finish(rows)))
        return false;
    result_show_values(result, isnan(model_loglik(model))
                                   ? "n = {n}"
                                   : "n = {n}; residual SD {sigma} on {df_residual} df; AIC {aic}");
    if (df_model > 0 && model_needs_wald(model))
        result_show_values(result,
                           "R² {r2}, adjusted {adj_r2}; Wald F({df_model}, {df_tests}) = {f}, p {=p}");
    else if (df_model > 0)
        result_show_values(result, "R² {r2}, adjusted {adj_r2}; F({df_model}, {df_residual}) = {f}, p {=p}");
    return true;
}

const ModelKind lm_kind = {
    fit, describe, linear_model_linearise, without, NULL, .least_squares = true, .warn = warn};
