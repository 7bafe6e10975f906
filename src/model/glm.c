#include "model/glm.h"

#include "base/simd.h"
#include "model/negbin.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "model/suits.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <string.h>

GlmProblem glm_problem_of(const Model *model) {
    return (GlmProblem){model->gradient,  model->settings.family, model->settings.link, model->theta,
                        &model->response, model->frame->offset,   model->settings.firth};
}

typedef struct {
    Wide pearson, loglik;
} Totals;

/* The pass that follows the fit: it stores each row's values, and sums what the report needs. */
typedef struct {
    const Model *model;
    GlmProblem problem;
    const double *expanded;
    double dispersion;    /* at which the likelihood is taken */
    double saturated[64]; /* the log-density of each small count at its own mean */
    Totals totals[MOST_STRIPES];
} Finish;

static double block_loglik(const Finish *finish, size_t start, GlmBlock rows, double deviance) {
    const Model *model = finish->model;
    const Family *family = model->settings.family;
    bool counts = family->support == SUPPORT_COUNT;
    double sum = counts || model->response.binary ? -deviance / 2 : 0;
    for (size_t i = 0; !model->response.binary && i < rows.fitted.count; i++) {
        double y = rows.y[i], weight = rows.prior[i];
        Mean fitted = counts ? mean_of(y) : (Mean){rows.fitted.mean[i], rows.fitted.rest[i], 1};
        if (counts && y < (int)G_N_ELEMENTS(finish->saturated) && y == (int)y)
            sum += weight * finish->saturated[(int)y];
        else if (weight > 0)
            sum += family->log_density(
                &(Observation){y, weight, model->response.trials ? model->response.trials[start + i] : weight,
                               fitted, model->theta, finish->dispersion});
    }
    return sum;
}

VECTORISED static void finish_block(void *data, size_t stripe, const TallBlock *block) {
    Finish *finish = data;
    const Model *model = finish->model;
    GlmBlock rows = glm_block(&finish->problem, block, finish->expanded);
    size_t count = block->count;
    /* Rows that are alike must get fitted values that are alike, so the last few go through the vector code
     * too. */
    Means padded = rows.fitted;
    for (; padded.count % LANES; padded.count++)
        rows.linear[padded.count] = rows.linear[0];
    model->settings.link->invert_all(rows.linear, padded);
    double deviance = glm_block_deviance(&finish->problem, rows);
    memcpy((double *)model->linear + block->start, rows.linear, count * sizeof(double));
    memcpy(model->fitted->numbers + block->start, rows.fitted.mean, count * sizeof(double));
    double *residuals = model->residuals->numbers + block->start, *squares = rows.deviances;
    Support support = model->settings.family->support;
#pragma GCC ivdep
    for (size_t i = 0; i < count; i++) {
        double residual =
            glm_residual(support, rows.y[i], (Mean){rows.fitted.mean[i], rows.fitted.rest[i], 1});
        residuals[i] = rows.prior[i] > 0 ? residual : NAN;
        squares[i] = residual * (residual / rows.variances[i]);
    }
    wide_accumulate(&finish->totals[stripe].pearson, shifted_dot(squares, 0, rows.prior, count));
    wide_accumulate(&finish->totals[stripe].loglik, block_loglik(finish, block->start, rows, deviance));
}

/* As in R, an estimated scale is taken at the deviance over the rows; for the positive families, over the
 * weights. */
bool glm_finish_rows(Context *ctx, Model *model, const double *coefficients) {
    const Family *family = model->settings.family;
    double size = (double)model->n;
    if (family->support == SUPPORT_POSITIVE && model->response.weights &&
        !grouped_sums(ctx, one_group(model->frame->count), model->response.weights, &size, NULL))
        return false;
    mem_auto double *expanded = tall_expand_all(ctx, model->gradient, coefficients, 1);
    Finish finish = {model, glm_problem_of(model), expanded, model->deviance / size};
    for (size_t y = 1; family->support == SUPPORT_COUNT && y < G_N_ELEMENTS(finish.saturated); y++)
        finish.saturated[y] =
            family->log_density(&(Observation){(double)y, 1, 1, mean_of((double)y), model->theta, 1});
    TallPass pass = {stripes_for_writing(model->frame->count, 8), GLM_BLOCK_ARRAYS, 8, finish_block, &finish};
    model->pearson_squares = model->loglik = 0;
    if (!model->linear)
        model->linear = arena_own(model->arena, mem_new(ctx, double, model->frame->count), mem_free);
    if (!expanded || !model->linear || !tall_pass(ctx, model->gradient, pass))
        return false;
    for (size_t stripe = 0; stripe < pass.stripes.count; stripe++) {
        model->pearson_squares += wide_value(finish.totals[stripe].pearson);
        model->loglik += wide_value(finish.totals[stripe].loglik);
    }
    return true;
}

static bool leaves_only_rounding(const Model *model) {
    size_t rows = model->frame->count;
    return linalg_norm(model->residuals->numbers, rows, 1) <=
           1e-14 * linalg_norm(model->fitted->numbers, rows, 1);
}

bool glm_finish(Context *ctx, Model *model, const Irls *irls, double df_used) {
    const Family *family = model->settings.family;
    if (!isfinite(irls->deviance))
        return refuse(ctx,
                      "no coefficients were found under link=%s that give every row a mean that family=%s "
                      "allows; try link=%s, or add an intercept",
                      model->settings.link->name, family->name,
                      family->support == SUPPORT_PROPORTION ? "logit" : "log");
    bool *diverging = arena_make(model->arena, bool, model->count);

    model->diverging = diverging;
    model->theta = irls->problem.theta;
    model->deviance = irls->deviance;
    model->rank = irls->rank;
    model->df_residual = (double)model->n - df_used;
    if (!glm_finish_rows(ctx, model, irls->coefficients) ||
        !irls_find_separation(ctx, irls, &model->separated, diverging))
        return false;
    model->converged = irls->converged || model->separated;
    model->perfect = !family->fixed_scale && !model->separated && leaves_only_rounding(model);
    if (model->separated && (family->quasi || family->has_theta))
        model->trouble = "Merge rare levels, or drop a term.";
    model->scale = family->fixed_scale      ? 1
                   : model->df_residual > 0 ? sqrt(model->pearson_squares / model->df_residual)
                                            : NAN;
    return linear_model_finish(ctx, model, irls->coefficients, irls->held, irls->lsq->root);
}

bool glm_fit_from(Context *ctx, Model *model, const double *start) {
    Irls *irls = irls_new(ctx, model->arena, glm_problem_of(model));
    if (irls && start) {
        memcpy(irls->coefficients, start, model->count * sizeof *start);
        irls->warm = true;
    }
    return irls && (model->settings.family->has_theta ? negbin_run : irls_run)(ctx, irls) &&
           glm_finish(ctx, model, irls, (double)irls->rank);
}

static bool fit(Context *ctx, Model *model) {
    return linear_model_start(ctx, model) && glm_fit_from(ctx, model, NULL);
}

static bool without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    g_autoptr(Arena) arena = arena_new();
    Irls *irls = irls_new(ctx, arena, glm_problem_of(model));
    if (!irls)
        return false;
    memcpy(irls->held, dropped, model->count * sizeof *dropped);
    irls->start_linear = model->separated ? NULL : model->linear;
    irls->deviance_only = true;
    if (!irls_run(ctx, irls))
        return false;
    *out = (Submodel){irls->deviance - model->deviance, irls->rank, irls->converged};
    return true;
}

static bool profile(Context *ctx, const Model *model, size_t held, double *start, double *rise) {
    g_autoptr(Arena) arena = arena_new();
    Irls *irls = irls_new(ctx, arena, glm_problem_of(model));
    if (!irls)
        return false;
    memcpy(irls->held, model->aliased, model->count * sizeof(bool));
    memcpy(irls->coefficients, start, model->count * sizeof *start);
    irls->held[held] = irls->deviance_only = true;
    irls->warm = !model->separated;
    if (!irls_run(ctx, irls))
        return false;
    memcpy(start, irls->coefficients, model->count * sizeof *start);
    *rise = isfinite(irls->deviance) ? irls->deviance - model->deviance : INFINITY;
    return true;
}

/* The null model has the intercept and the offset, if those are there. Without an offset, it gives every row
 * the mean response, which the fit finds at once. */
static bool find_null_deviance(Context *ctx, const Model *model, double *deviance) {
    size_t rows = model->frame->count;
    bool intercept = model->gradient->intercept;
    double mean = response_mean(&model->response, rows);
    *deviance = 0;
    if (intercept && model->settings.family->variance(mean_of(mean), model->theta) == 0)
        return true;
    g_autoptr(Arena) arena = arena_new();
    GlmProblem problem = glm_problem_of(model);
    problem.firth = false;
    problem.matrix = tall_of_columns(arena, (const double *[]){NULL}, 1, rows);
    Irls *irls = irls_new(ctx, arena, problem);
    if (!irls)
        return false;
    irls->held[0] = !intercept;
    irls->warm = !intercept || !problem.offset;
    irls->coefficients[0] = intercept && irls->warm ? problem.link->of(mean) : 0;
    irls->deviance_only = true;
    bool ok = irls_run(ctx, irls);
    *deviance = irls->deviance;
    return ok;
}

static void check_dispersion(const Model *model, Result *result) {
    const Family *family = model->settings.family;
    bool counts = family->support == SUPPORT_COUNT;
    if (family->has_theta && isinf(model->theta))
        result_note(
            result,
            "The counts vary no more than a Poisson's, so theta is infinite and this is the Poisson fit.");
    if (!family->fixed_scale || family->has_theta || model->response.binary ||
        model->settings.errors != ERRORS_USUAL)
        return;
    double ratio = model->pearson_squares / model->df_residual;
    if (ratio > 1.5 && chisq_upper(model->pearson_squares, model->df_residual) < 0.01)
        result_warn(result, "overdispersion",
                    "The %s vary %s times as much as the family allows (Pearson X² over its df), so the "
                    "standard errors and p are too small. Use %s.",
                    counts ? "counts" : "proportions", ROUNDED(ratio, 3),
                    counts ? "family=quasipoisson or family=negbin" : "family=quasibinomial");
}

/* Sets the values, and gives the pattern that shows them, or NULL if there is no test. */
static bool test_against_null(Context *ctx, const Model *model, double null_deviance, Result *result,
                              const char **pattern) {
    double df_model = (double)(model->rank - model->gradient->intercept);
    double statistic = df_model > 0 ? null_deviance - model->deviance : 0;
    bool wald = model_needs_wald(model), fixed = isinf(model->df_tests);
    *pattern = NULL;
    if (wald && !wald_overall(ctx, model, &statistic))
        return false;
    if (!wald && !fixed)
        return true;
    result_number(result, !wald ? "g2" : fixed ? "wald" : "f", fixed ? statistic : statistic / df_model);
    result_number(result, "df_model", df_model);
    if (!fixed)
        result_number(result, "df_tests", model->df_tests);
    result_number(result, "p", f_upper(statistic / df_model, df_model, model->df_tests));
    if (df_model > 0)
        *pattern = !wald   ? "Against the null model, G²({df_model}) = {g2}, p {=p}"
                   : fixed ? "Against the null model, Wald χ²({df_model}) = {wald}, p {=p}"
                           : "Against the null model, Wald F({df_model}, {df_tests}) = {f}, p {=p}";
    return true;
}

static const char *title_of(Arena *arena, const Model *model) {
    return arena_printf(arena, "%s%s", model_title(arena, model, "model"),
                        model->settings.firth ? ", by Firth's method" : "");
}

bool glm_report_deviances(Context *ctx, const Model *model, Result *result) {
    const Family *family = model->settings.family;
    double null_deviance;
    if (!find_null_deviance(ctx, model, &null_deviance))
        return false;
    result_number(result, "deviance", model->deviance);
    result_number(result, "null_deviance", null_deviance);
    result_number(result, "df_null", (double)(model->n - model->gradient->intercept));
    result_number(result, "dispersion", model->scale * model->scale);
    if (family->has_theta)
        result_number(result, "theta", model->theta);
    check_dispersion(model, result);
    return true;
}

void glm_show_deviances(const Model *model, Result *result) {
    result_show_values(
        result, isnan(model_loglik(model))
                    ? "n = {n}; deviance {deviance} on {df_residual} df (null {null_deviance} on {df_null})"
                    : "n = {n}; deviance {deviance} on {df_residual} df (null {null_deviance} on {df_null}); "
                      "AIC {aic}");
    if (model->settings.family->has_theta)
        result_show_values(result, "Theta {theta}; the variance is mean + mean²/theta");
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    const char *test;
    if (!glm_report_deviances(ctx, model, result) ||
        !test_against_null(ctx, model, result_find_value(result, "null_deviance")->number, result, &test) ||
        !report_coefficients(ctx, model, title_of(result->arena, model), result))
        return false;
    glm_show_deviances(model, result);
    if (!model->settings.family->fixed_scale)
        result_show_values(result, "Dispersion {dispersion}");
    if (test)
        result_show_values(result, test);
    return true;
}

const ModelKind glm_kind = {fit,     describe, linear_model_linearise,
                            without, profile,  .warn = check_dispersion};
