#include "model/model.h"

#include "model/distance/distance.h"
#include "model/explain/explain.h"
#include "model/sandwich.h"
#include "numeric/linalg.h"
#include "numeric/wide.h"

const ResultKind model_result_kind = {"model", "fit one with `lm` or `glm`", explain_model};

Model *model_fit(Context *ctx, Arena *arena, const ModelKind *kind, const ModelFrame *frame,
                 ModelSettings settings) {
    Model *model = arena_make(arena, Model, 1);
    model->kind = kind;
    model->arena = arena;
    model->settings = settings;
    model->frame = frame;
    model->theta = INFINITY;
    return kind->fit(ctx, model) ? model : NULL;
}

Model *model_refit_rows(Context *ctx, Arena *arena, const Model *model, const Rows *rows) {
    const ModelFrame *frame = frame_take(ctx, arena, model->frame, rows);
    return frame ? model_fit(ctx, arena, model->kind, frame, model->settings) : NULL;
}

Model *model_refit_terms(Context *ctx, Arena *arena, const Model *model, const bool *kept) {
    return model_fit(ctx, arena, model->kind, frame_keeping(arena, model->frame, kept), model->settings);
}

double model_fit_work(const Model *model) {
    return (model->solution    ? 1
            : model->distances ? 200
            : model->smooths   ? 30
                               : 4) *
           (5e3 + (double)model->frame->count * (10 + (double)model->count));
}

bool model_require(Context *ctx, const Model *model, ModelNeed need, const char *user) {
    static const char *const needed[NEEDS] = {
        [NEED_LIKELIHOOD] = "a likelihood",
        [NEED_DEVIANCE_TESTS] = "a deviance to test by",
        [NEED_INDEPENDENT_ROWS] = "independent rows",
        [NEED_LEVERAGE] = "each row's leverage",
        [NEED_NO_PENALTY] = "a fit with no penalty",
        [NEED_RESAMPLING] = "to refit the model on resampled rows",
        [NEED_FEWER_TERMS] = "to refit the model with fewer terms",
        [NEED_FIXED_COEFFICIENTS] = "coefficients that mean the same in every imputation",
        [NEED_LINEAR_PREDICTOR] = "a linear predictor for an interval or a link"};
    const char *reason = model_lacks(model, need);
    return !reason || refuse(ctx, "`%s` needs %s, and %s", user, needed[need], reason);
}

bool model_require_terms(Context *ctx, const Model *model, const char *user) {
    return model->design ||
           refuse(ctx,
                  "`%s` works on a model's terms, and a curve from `nls` has none; use `predict` for its "
                  "values, `confint` to judge a parameter, or `compare` it with a simpler curve",
                  user);
}

bool model_require_residuals(Context *ctx, const Model *model, const char *user) {
    return !model->levels ||
           refuse(
               ctx,
               "`%s` needs one fitted value for each row, and this %s model gives a chance for every level; "
               "`predict` lists those, and `glm` with family=binomial fits one level against others",
               user, model->settings.family->name);
}

bool model_require_linear(Context *ctx, const Model *model, const char *user) {
    return model_require_terms(ctx, model, user) && model_require_residuals(ctx, model, user);
}

const double *model_response_less_offset(Context *ctx, Arena *arena, const Model *model) {
    const ModelFrame *frame = model->frame;
    if (!frame->offset)
        return model->response.y;
    double *rest = arena_array(ctx, arena, double, frame->count);
    for (size_t row = 0; rest && row < frame->count; row++)
        rest[row] = model->response.y[row] - frame->offset[row];
    return rest;
}

double model_estimate(const Model *model, size_t coefficient) {
    return model->aliased[coefficient] ? NAN : model->coefficients[coefficient];
}

double model_se(const Model *model, size_t coefficient) {
    if (model->aliased[coefficient])
        return NAN;
    double se = linalg_norm(model->root + coefficient, model->count, model->count);
    return se == 0 && model->separated ? INFINITY : se;
}

CaseResiduals model_case(const Model *model, size_t row) {
    double prior = response_weight(&model->response, row);
    double residual = model->residuals->numbers[row];
    if (model->kind->least_squares) {
        double weighted = model->response.weights ? sqrt(prior) * residual : residual;
        return (CaseResiduals){prior, weighted, weighted};
    }
    const Family *family = model->settings.family;
    Mean fitted = model->settings.link->invert(model->linear[row]);
    double precision = prior / family->variance(fitted, model->theta);
    double deviance = prior * family->deviance(model->response.y[row], fitted, model->theta);
    return (CaseResiduals){precision * fitted.slope * fitted.slope, residual * sqrt(precision),
                           copysign(sqrt(MAX(deviance, 0)), residual)};
}

bool linear_model_start(Context *ctx, Model *model) {
    const ModelFrame *frame = model->frame;
    if (!response_read(ctx, model->arena, frame, model->settings.family, model->settings.success,
                       &model->response) ||
        (!model->design &&
         !(model->design = design_new(ctx, model->arena, frame, model->settings.sum_to_zero))))
        return false;
    model->gradient = &model->design->matrix;
    model->count = model->gradient->columns;
    model->names = model->design->names;
    model->term_of = design_column_terms(model->arena, model->design);
    model->n = frame->count;
    for (size_t row = 0; model->response.trials && row < frame->count; row++)
        model->n -= model->response.trials[row] == 0;
    if (model->n == 0)
        return refuse(ctx, "no row has any trials, so there is nothing to fit; check `%s`",
                      frame->response.name);
    model->fitted = column_keep(model->arena, column_new(ctx, TYPE_NUMBER, frame->count));
    model->residuals = column_keep(model->arena, column_new(ctx, TYPE_NUMBER, frame->count));
    return model->fitted && model->residuals;
}

bool linear_model_finish(Context *ctx, Model *model, const double *coefficients, const bool *aliased,
                         const double *root) {
    bool fixed = model->settings.family->fixed_scale;
    model->coefficients = coefficients;
    model->aliased = aliased;
    model->df_tests = fixed ? INFINITY : model->df_residual;
    model->parameters = (double)(model->rank + !fixed + model->settings.family->has_theta);
    model->root = model->unscaled_root = root;
    if (fixed || model->settings.errors != ERRORS_USUAL)
        return sandwich_apply(ctx, model);
    double *scaled = arena_array(ctx, model->arena, double, model->count * model->count);
    for (size_t i = 0; scaled && i < model->count * model->count; i++)
        scaled[i] = root[i] * model->scale;
    return (model->root = scaled);
}

const Design *model_design_on(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame) {
    if (model->kind->design_on)
        return model->kind->design_on(ctx, arena, model, frame);
    bool sum_to_zero = model->settings.sum_to_zero;
    return model->distances ? tangent_design(ctx, arena, frame, sum_to_zero, model->distances->tangents)
                            : design_new(ctx, arena, frame, sum_to_zero);
}

bool linear_model_linearise(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame,
                            Linearised *out) {
    const Design *design = model_design_on(ctx, arena, model, frame);
    double *linear = design ? arena_array(ctx, arena, double, frame->count) : NULL;
    if (!linear || !tall_apply(ctx, &design->matrix, model->coefficients, linear))
        return false;
    for (size_t row = 0; frame->offset && row < frame->count; row++)
        linear[row] += frame->offset[row];
    *out = (Linearised){&design->matrix, linear};
    return true;
}

const size_t *design_column_terms(Arena *arena, const Design *design) {
    size_t *terms = arena_make(arena, size_t, design->matrix.columns);
    if (design->matrix.intercept)
        terms[0] = NO_TERM;
    for (size_t t = 0; t < design->frame->formula.term_count; t++)
        for (size_t j = design->term_starts[t]; j < design->term_starts[t + 1]; j++)
            terms[j] = t;
    return terms;
}

double least_squares_loglik(const Model *model, double residual_norm) {
    double n = (double)model->n;
    Wide log_weights = {0, 0};
    for (size_t row = 0; model->response.weights && row < model->n; row++)
        wide_accumulate(&log_weights, log(model->response.weights[row]));
    return 0.5 * (wide_value(log_weights) - n * (log(2 * G_PI / n) + 1)) - n * log(residual_norm);
}

void least_squares_finish(Model *model, double residual_norm) {
    model->df_residual = (double)(model->n - model->rank);
    double norm = model->df_residual > 0 ? residual_norm : 0;
    model->deviance = model->pearson_squares = norm * norm;
    model->scale = norm / sqrt(model->df_residual);
    model->loglik = least_squares_loglik(model, norm);
}
