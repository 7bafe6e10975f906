/* Generalized linear models. */
#include "model/negbin.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "numeric/distributions.h"
#include "numeric/wide.h"

#include <string.h>

/* A sum over the rows, the same for any number of threads. */
typedef struct RowSum {
    const Model *model;
    double (*term)(const struct RowSum *sum, size_t row);
    double constant;
    Mean mean;
    Stripes stripes;
    Wide parts[MOST_STRIPES];
} RowSum;

static bool sum_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    RowSum *sum = data;
    Range range = stripe_range(sum->stripes, stripe);
    Wide total = {0, 0};
    for (size_t row = range.start; row < range.end; row++)
        if (response_weight(&sum->model->response, row) > 0)
            wide_accumulate(&total, sum->term(sum, row));
    sum->parts[stripe] = total;
    return true;
}

static bool sum_rows(Context *ctx, RowSum sum, double *total) {
    sum.stripes = stripes_for_writing(sum.model->frame->count, 8);
    if (!parallel_for(ctx, sum.stripes.count, 10.0 * (double)sum.stripes.rows, sum_stripe, &sum))
        return false;
    Wide all = {0, 0};
    for (size_t stripe = 0; stripe < sum.stripes.count; stripe++)
        wide_accumulate(&all, wide_value(sum.parts[stripe]));
    *total = wide_value(all);
    return true;
}

static void fill_rows(void *data, Range range) {
    const Model *model = data;
    double *linear = (double *)model->linear;
    for (size_t row = range.start; row < range.end; row++) {
        linear[row] += model->frame->offset ? model->frame->offset[row] : 0;
        Mean fitted = model->settings.link->invert(linear[row]);
        model->fitted->numbers[row] = fitted.mean;
        model->residuals->numbers[row] =
            response_weight(&model->response, row) > 0
                ? glm_residual(model->settings.family, model->response.y[row], fitted)
                : NAN;
    }
}

/* A probability that has rounded to 1 must be worked out again. */
static Mean fitted_at(const Model *model, size_t row) {
    double mean = model->fitted->numbers[row];
    bool near_one = model->settings.family->support == SUPPORT_PROPORTION && mean > 0.99;
    return near_one ? model->settings.link->invert(model->linear[row]) : mean_of(mean);
}

static double pearson_term(const RowSum *sum, size_t row) {
    const Model *model = sum->model;
    double residual = model->residuals->numbers[row];
    return response_weight(&model->response, row) * residual * residual /
           model->settings.family->variance(fitted_at(model, row), model->theta);
}

static double weight_term(const RowSum *sum, size_t row) {
    return response_weight(&sum->model->response, row);
}

static double density_term(const RowSum *sum, size_t row) {
    const Model *model = sum->model;
    double weight = response_weight(&model->response, row);
    Observation observation = {
        model->response.y[row], weight,       model->response.trials ? model->response.trials[row] : weight,
        fitted_at(model, row),  model->theta, sum->constant};
    return model->settings.family->log_density(&observation);
}

/* As in R, an estimated scale is taken at the deviance over the rows; for the positive families, over the
 * weights. */
static bool find_loglik(Context *ctx, Model *model) {
    double size = (double)model->n;
    model->loglik = -model->deviance / 2;
    if (model->response.binary)
        return true;
    if (model->settings.family->support == SUPPORT_POSITIVE &&
        !sum_rows(ctx, (RowSum){model, weight_term}, &size))
        return false;
    return sum_rows(ctx, (RowSum){model, density_term, model->deviance / size}, &model->loglik);
}

static GlmProblem problem_of(const Model *model) {
    return (GlmProblem){model->gradient,  model->settings.family, model->settings.link, model->theta,
                        &model->response, model->frame->offset,   model->settings.firth};
}

static bool fit(Context *ctx, Model *model) {
    const Family *family = model->settings.family;
    Irls *irls = linear_model_start(ctx, model) ? irls_new(ctx, model->arena, problem_of(model)) : NULL;
    if (!irls || !(family->has_theta ? negbin_run : irls_run)(ctx, irls))
        return false;
    if (!isfinite(irls->deviance))
        return refuse(ctx,
                      "no coefficients were found under link=%s that give every row a mean that family=%s "
                      "allows; try link=%s, or add an intercept",
                      model->settings.link->name, family->name,
                      family->support == SUPPORT_PROPORTION ? "logit" : "log");
    bool *diverging = arena_make(model->arena, bool, model->count);
    double *linear = arena_own(model->arena, mem_new(ctx, double, model->frame->count), mem_free);
    model->linear = linear;
    model->diverging = diverging;
    model->theta = irls->problem.theta;
    model->deviance = irls->deviance;
    model->rank = irls->rank;
    model->df_residual = (double)(model->n - model->rank);
    if (!linear || !tall_apply(ctx, model->gradient, irls->coefficients, linear) ||
        !parallel_rows(ctx, model->frame->count, 8, fill_rows, model) ||
        !sum_rows(ctx, (RowSum){model, pearson_term}, &model->pearson_squares) || !find_loglik(ctx, model) ||
        !irls_find_separation(ctx, irls, &model->separated, diverging))
        return false;
    model->converged = irls->converged || model->separated;
    model->scale = family->fixed_scale      ? 1
                   : model->df_residual > 0 ? sqrt(model->pearson_squares / model->df_residual)
                                            : NAN;
    return linear_model_finish(ctx, model, irls->coefficients, irls->held, irls->lsq->root);
}

static bool without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    g_autoptr(Arena) arena = arena_new();
    Irls *irls = irls_new(ctx, arena, problem_of(model));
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
    Irls *irls = irls_new(ctx, arena, problem_of(model));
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

static double null_term(const RowSum *sum, size_t row) {
    const Model *model = sum->model;
    const double *offset = model->frame->offset;
    Mean mean = offset ? model->settings.link->invert(offset[row]) : sum->mean;
    return response_weight(&model->response, row) *
           model->settings.family->deviance(model->response.y[row], mean, model->theta);
}

/* The null model has the intercept and the offset, if those are there. Only with both does it need a fit. */
static bool find_null_deviance(Context *ctx, const Model *model, double *deviance) {
    size_t rows = model->frame->count;
    if (model->gradient->intercept && model->frame->offset) {
        g_autoptr(Arena) arena = arena_new();
        GlmProblem problem = problem_of(model);
        problem.firth = false;
        problem.matrix = tall_of_columns(arena, (const double *[]){NULL}, 1, rows);
        Irls *irls = irls_new(ctx, arena, problem);
        if (!irls || !irls_run(ctx, irls))
            return false;
        *deviance = irls->deviance;
        return true;
    }
    Mean mean = model->gradient->intercept ? mean_of(response_mean(&model->response, rows))
                                           : model->settings.link->invert(0);
    bool degenerate = model->gradient->intercept && model->settings.family->support != SUPPORT_REAL &&
                      model->settings.family->variance(mean, model->theta) == 0;
    *deviance = 0;
    return degenerate || sum_rows(ctx, (RowSum){model, null_term, .mean = mean}, deviance);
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
    ModelSettings settings = model->settings;
    const char *method = settings.firth ? ", by Firth's method" : "";
    if (settings.family->fixed_scale && settings.link == link_named("logit"))
        return arena_printf(arena, "Logistic model%s", method);
    return arena_printf(arena, "%s model, %s link%s", settings.family->title, settings.link->name, method);
}

static bool describe(Context *ctx, const Model *model, Result *result) {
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
    const char *test;
    if (!test_against_null(ctx, model, null_deviance, result, &test) ||
        !report_coefficients(ctx, model, title_of(result->arena, model), result))
        return false;
    result_show_values(
        result, isnan(model_loglik(model))
                    ? "n = {n}; deviance {deviance} on {df_residual} df (null {null_deviance} on {df_null})"
                    : "n = {n}; deviance {deviance} on {df_residual} df (null {null_deviance} on {df_null}); "
                      "AIC {aic}");
    if (family->has_theta)
        result_show_values(result, "Theta {theta}; the variance is mean + mean²/theta");
    if (!family->fixed_scale)
        result_show_values(result, "Dispersion {dispersion}");
    if (test)
        result_show_values(result, test);
    return true;
}

const ModelKind glm_kind = {fit, describe, linear_model_linearise, without, profile, .least_squares = false};
