/* Curves fitted by nonlinear least squares. */
#include "model/curve/curve.h"
#include "model/report.h"
#include "numeric/linalg.h"
#include "numeric/marquardt.h"

#include <string.h>

static bool evaluate(Context *ctx, void *data, const double *parameters, bool *finite) {
    CurveRows *rows = data;
    bool ok = curve_evaluate(ctx, rows, parameters);
    *finite = rows->first_flaw == SIZE_MAX;
    return ok;
}

/* For the model's curve and weights on any response, from `start`. Its `data` are the CurveRows. */
static Marquardt *search_new(Context *ctx, Arena *arena, const Model *model, const double *response,
                             const double *start) {
    size_t count = model->frame->count;
    const double *weights = model->response.weights;
    CurveRows *rows = curve_rows_new(ctx, arena, model->settings.curve, model->frame);
    LeastSquares *lsq = rows ? lsq_new(ctx, arena, rows->jacobian) : NULL;
    if (!lsq || !(rows->residuals = arena_array(ctx, arena, double, count)))
        return NULL;
    rows->response = response;
    lsq->responses = (Responses){.response = rows->residuals, .weights = weights};
    for (size_t row = 0; weights && row < count; row++)
        rows->residuals[row] = response[row] * sqrt(weights[row]);
    Marquardt *search = arena_make(arena, Marquardt, 1);
    *search =
        (Marquardt){lsq, evaluate, rows, linalg_norm(weights ? rows->residuals : response, count, 1),
                    memcpy(arena_make(arena, double, model->count), start, model->count * sizeof *start)};
    return search;
}

static bool refuse_start(Context *ctx, const Model *model, const CurveRows *rows) {
    size_t row = rows->first_flaw, j = 0;
    if (row == SIZE_MAX)
        return refuse(ctx, "at the starting values the residuals are too large to add up; change `start`");
    Row number = rows_at(model->frame->rows, row) + 1;
    if (!isfinite(rows->residuals[row]))
        return refuse(ctx,
                      "at the starting values the curve is %s in row %u; change `start`, or leave the row "
                      "out with `if`",
                      isnan(rows->values[row]) ? "undefined" : "infinite", number);
    while (isfinite(rows->derivatives[j][row]))
        j++;
    return refuse(ctx,
                  "at the starting values the curve has no finite slope by `%s` in row %u; change `start`",
                  model->names[j], number);
}

static bool is_perfect(const Marquardt *search, double within) {
    return search->residual_norm <= within * search->response_norm;
}

/* A minimum that does not fix every parameter is no estimate, and has no standard errors. */
static void judge_end(Model *model, const Marquardt *search) {
    LeastSquares *lsq = search->lsq;
    model->converged = search->converged && lsq->rank == model->count;
    model->perfect = is_perfect(search, 1e-14);
    if (lsq->rank < model->count) {
        size_t count;
        const char *names = coefficient_list(model->arena, model, lsq->aliased, &count);
        model->trouble = arena_printf(
            model->arena,
            "Where it stopped, %s %s nothing to the curve that the other parameters cannot do. Try another "
            "start, or fewer parameters.",
            names, count == 1 ? "does" : "do");
        for (size_t at = 0; at < model->count * model->count; at++)
            lsq->root[at] = NAN;
    } else if (!model->converged) {
        model->trouble = search->iterations == MOST_MARQUARDT_STEPS
                             ? "The parameters were still moving, and may have no finite best values. Try "
                               "another start, or fewer parameters."
                             : "It stopped short of a smooth minimum: at a corner, at the edge of where the "
                               "curve is defined, or on the way to infinity. Try another start.";
    }
}

static bool fit(Context *ctx, Model *model) {
    const ModelFrame *frame = model->frame;
    Curve *curve = arena_make(model->arena, Curve, 1);
    *curve = *model->settings.curve;
    model->count = model->rank = curve->count;
    model->names = curve->names;
    model->n = frame->count;
    if (!response_read(ctx, model->arena, frame, model->settings.family, NULL, &model->response))
        return false;
    if (model->n < model->count)
        return refuse(ctx, "%zu row%s cannot fix %zu parameters; use a simpler curve", model->n,
                      text_plural(model->n), model->count);
    Marquardt *search = search_new(ctx, model->arena, model, model->response.y, curve->start);
    if (!search || !marquardt_run(ctx, search))
        return false;
    const CurveRows *rows = search->data;
    if (isinf(search->residual_norm))
        return refuse_start(ctx, model, rows);
    /* A refit starts from the estimates. */
    curve->start = search->parameters;
    model->settings.curve = curve;
    model->state = search;
    model->gradient = rows->jacobian;
    model->linear = rows->values;
    model->fitted = column_keep(model->arena, column_of_numbers(ctx, rows->values, frame->count));
    model->residuals = column_keep(model->arena, column_of_numbers(ctx, rows->residuals, frame->count));
    size_t *term_of = arena_make(model->arena, size_t, model->count);
    for (size_t j = 0; j < model->count; j++)
        term_of[j] = NO_TERM;
    model->term_of = term_of;
    judge_end(model, search);
    least_squares_finish(model, search->residual_norm);
    return model->fitted && model->residuals &&
           linear_model_finish(ctx, model, search->parameters, arena_make(model->arena, bool, model->count),
                               search->lsq->root);
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    result_number(result, "sigma", model->scale);
    result_number(result, "rss", model->deviance);
    if (!report_coefficients(ctx, model, "Nonlinear model", result))
        return false;
    result_show_values(result, "n = {n}; residual SD {sigma} on {df_residual} df; RSS {rss}; AIC {aic}");
    return true;
}

static bool linearise(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame,
                      Linearised *out) {
    CurveRows *rows = curve_rows_new(ctx, arena, model->settings.curve, frame);
    if (!rows || !curve_evaluate(ctx, rows, model->coefficients))
        return false;
    *out = (Linearised){rows->jacobian, rows->values};
    return true;
}

/* Where the start that was foreseen is undefined or leads nowhere, the estimates are tried as well. */
static bool profile(Context *ctx, const Model *model, size_t held, double *start, double *rise) {
    g_autoptr(Arena) arena = arena_new();
    Marquardt *search = search_new(ctx, arena, model, model->response.y, start);
    if (!search)
        return false;
    bool *left_out = arena_make(arena, bool, model->count);
    left_out[held] = true;
    search->lsq->left_out = left_out;
    double least = INFINITY;
    for (int tries = 0; tries < 2 && (!search->converged || search->lsq->rank + 1 < model->count); tries++) {
        for (size_t j = 0; tries > 0 && j < model->count; j++)
            search->parameters[j] = j == held ? start[j] : model->coefficients[j];
        if (!marquardt_run(ctx, search))
            return false;
        if (search->residual_norm < least) {
            least = search->residual_norm;
            memcpy(start, search->parameters, model->count * sizeof *start);
        }
    }
    *rise = least * least - model->deviance;
    return true;
}

/* The search is local, so it starts from the estimates and, failing that, from ones. */
static bool reaches(Context *ctx, const Model *model, const double *linear, bool *reached) {
    g_autoptr(Arena) arena = arena_new();
    Marquardt *search = search_new(ctx, arena, model, linear, model->coefficients);
    *reached = false;
    for (int tries = 0; search && tries < 2 && !*reached; tries++) {
        for (size_t j = 0; tries > 0 && j < model->count; j++)
            search->parameters[j] = 1;
        if (!marquardt_run(ctx, search))
            return false;
        *reached = search->converged && is_perfect(search, 1e-12);
    }
    return search;
}

const ModelKind nls_kind = {
    fit, describe, linearise, NULL, profile, .least_squares = true, .reaches = reaches};
