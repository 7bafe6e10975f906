/* From a LevelProblem to a Model. */
#include "frame/factor.h"
#include "model/levels/newton.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

#include <string.h>

static const Column *read_levels(Context *ctx, const Model *model, size_t most) {
    const Variable *response = &model->frame->response;
    if (response->width != 1)
        return refuse_null_at(
            ctx, response->span,
            "the response must be one column of levels, before the `~`; for counts, give a row "
            "to each level, and add weights=");
    const Column *factor = column_keep(model->arena, factor_of(ctx, response->columns[0]));
    if (factor && factor->levels->count < 2)
        return refuse_null_at(
            ctx, response->span,
            "the response `%s` has only one level, `%s`, in the rows of the fit; check any `if`",
            response->name, levels_text(factor->levels, 0));
    if (factor && (size_t)factor->levels->count > most)
        return refuse_null_at(
            ctx, response->span,
            "the response `%s` has %d levels, and %zu is the most; merge some with cut() or "
            "recode(), or use `lm`",
            response->name, factor->levels->count, most);
    return factor;
}

LevelProblem *levels_start(Context *ctx, Model *model, const LevelForm *form, size_t most_levels) {
    const ModelFrame *frame = model->frame;
    const Column *factor = read_levels(ctx, model, most_levels);
    double *y = factor ? arena_array(ctx, model->arena, double, frame->count) : NULL;
    if (!y || !(model->design = design_new(ctx, model->arena, frame, model->settings.sum_to_zero)))
        return NULL;
    model->levels = factor->levels;
    model->response = (Response){y, frame_weights(frame)};
    double *totals = arena_make(model->arena, double, (size_t)factor->levels->count), total = 0;
    for (size_t row = 0; row < frame->count; row++) {
        y[row] = factor->codes[row];
        totals[factor->codes[row]] += response_weight(&model->response, row);
    }
    for (int32_t k = 0; k < factor->levels->count; k++) {
        if (totals[k] == 0)
            return refuse_null(ctx,
                               "no row with a weight above 0 has `%s` = %s; leave that level out with `if`",
                               frame->response.name, levels_text(factor->levels, k));
        total += totals[k];
    }
    if (!(total >= 1 && total < 1e15))
        return refuse_null_at(ctx, frame->weights.span,
                              "the weights are counts of cases, but `%s` adds up to %s; give whole counts",
                              frame->weights.name, NUMBER(total));
    model->n = (size_t)round(total);
    LevelProblem *problem = arena_make(model->arena, LevelProblem, 1);
    *problem =
        (LevelProblem){form,          &model->design->matrix,        factor->codes, model->response.weights,
                       frame->offset, (size_t)factor->levels->count, totals};
    return problem;
}

/* Holds at zero the coefficients that are dropped (which may be NULL), and those that are then aliased. Every
 * set loses the same columns. */
static bool hold_unestimable(Context *ctx, Newton *newton, const bool *dropped, size_t *rank) {
    const LevelProblem *problem = newton->problem;
    size_t columns = problem->matrix->columns, width = problem->pieces[0]->columns;
    g_autoptr(Arena) arena = arena_new();
    LeastSquares *lsq = lsq_new(ctx, arena, problem->matrix);
    if (!lsq)
        return false;
    bool *left_out = arena_make(arena, bool, columns);
    for (size_t j = 0; dropped && j < columns; j++)
        left_out[j] = problem->places[j] >= problem->first && dropped[problem->places[j] - problem->first];
    lsq->left_out = left_out;
    lsq->rough_residuals = true;
    if (!lsq_solve(ctx, lsq))
        return false;
    for (size_t set = 0; set < problem->sets; set++)
        for (size_t j = 0; j < columns; j++)
            newton->held[problem->places[set * width + j]] = lsq->aliased[j];
    *rank = problem->size - problem->first - problem->sets * (columns - lsq->rank);
    return true;
}

bool levels_without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    g_autoptr(Arena) arena = arena_new();
    Newton *newton = newton_new(ctx, arena, model->state);
    if (!newton || !hold_unestimable(ctx, newton, dropped, &out->rank))
        return false;
    newton->deviance_only = true;
    bool ok = newton_run(ctx, newton, MOST_NEWTON_STEPS);
    out->rise = newton->deviance - model->deviance;
    out->converged = newton->converged;
    return ok;
}

static void find_terms(Model *model, const LevelProblem *problem) {
    size_t *term_of = arena_make(model->arena, size_t, problem->size);
    const size_t *of_column = design_column_terms(model->arena, model->design);
    for (size_t set = 0; set < problem->sets; set++)
        for (size_t j = 0; j < problem->matrix->columns; j++)
            term_of[problem->places[set * problem->pieces[0]->columns + j]] = of_column[j];
    model->term_of = term_of + problem->first;
}

/* The coefficients come last, so their part of the root is a root of their own covariance. */
static bool take_estimates(Context *ctx, Model *model, LevelProblem *problem, const Newton *newton) {
    size_t size = problem->size, first = problem->first, count = size - first;
    double *root = arena_array(ctx, model->arena, double, size *(size + 1) + (first ? count * count : 0));
    if (!root)
        return false;
    newton_root(newton, root);
    problem->root = root;
    problem->estimates = memcpy(root + size * size, newton->parameters, size * sizeof(double));
    double *own_root = first ? root + size * (size + 1) : root;
    for (size_t k = 0; first && k < count; k++)
        memcpy(own_root + k * count, root + (first + k) * size + first, count * sizeof *root);
    model->root = model->unscaled_root = own_root;
    model->coefficients = problem->estimates + first;
    bool *aliased = arena_make(model->arena, bool, 2 * count), *diverging = aliased + count;
    for (size_t j = 0; j < count; j++) {
        aliased[j] = newton->held[first + j];
        /* A coefficient diverges if its step is a fair part of its standard error, as the whole step is. */
        double reach = sqrt(newton->promised) * linalg_norm(own_root + j, count, count);
        diverging[j] = newton->separated && !aliased[j] && !(fabs(newton->step[first + j]) < 1e-4 * reach);
    }
    model->aliased = aliased;
    model->diverging = diverging;
    return true;
}

/* The start is the null model, unless there is an offset. */
static bool find_null_deviance(Context *ctx, const Model *model, LevelProblem *problem,
                               const Newton *newton) {
    problem->null_deviance = newton->first_deviance;
    if (!problem->offset)
        return true;
    g_autofree bool *dropped = g_new(bool, model->count);
    for (size_t j = 0; j < model->count; j++)
        dropped[j] = model->term_of[j] != NO_TERM;
    Submodel null = {0};
    bool ok = levels_without(ctx, model, dropped, &null);
    problem->null_deviance = model->deviance + null.rise;
    return ok;
}

bool levels_fit(Context *ctx, Model *model, LevelProblem *problem) {
    g_autoptr(Arena) arena = arena_new();
    Newton *newton = newton_new(ctx, arena, problem);
    if (!newton || !hold_unestimable(ctx, newton, NULL, &model->rank) ||
        !newton_run(ctx, newton, MOST_NEWTON_STEPS) || !take_estimates(ctx, model, problem, newton))
        return false;
    find_terms(model, problem);
    model->state = problem;
    model->count = problem->size - problem->first;
    model->parameters = (double)(model->rank + problem->first);
    model->df_residual = MAX((double)model->n - model->parameters, 0);
    model->df_tests = INFINITY;
    model->deviance = newton->deviance;
    model->loglik = -newton->deviance / 2;
    model->pearson_squares = NAN;
    model->scale = 1;
    model->converged = newton->converged;
    model->separated = newton->separated;
    model->trouble =
        newton->separated ? "Merge rare levels, or drop a term." : "Try fewer terms, or merge rare levels.";
    return find_null_deviance(ctx, model, problem, newton);
}

/* The thresholds, which the caller does not know of, move as their regression on the held parameter says. */
static void start_near_estimates(Newton *newton, size_t held, const double *coefficients) {
    const LevelProblem *problem = newton->problem;
    size_t size = problem->size, first = problem->first;
    const double *root = problem->root;
    memcpy(newton->parameters + first, coefficients, (size - first) * sizeof *coefficients);
    double se = linalg_norm(root + held, size, size);
    double move = (newton->parameters[held] - problem->estimates[held]) / se;
    for (size_t j = 0; j < first; j++) {
        newton->parameters[j] = problem->estimates[j];
        for (size_t k = 0; k < size; k++)
            newton->parameters[j] += move * root[k * size + j] * (root[k * size + held] / se);
    }
}

/* Where chances are near 0 and 1, Newton's method needs a good start. So the held parameter goes out from the
 * null model by doublings, and the others follow it. */
static bool start_by_degrees(Context *ctx, Newton *newton, size_t held, double value) {
    enum { MOST_DOUBLINGS = 60, STEPS_EACH = 4 };
    const LevelProblem *problem = newton->problem;
    g_autofree double *null = g_new0(double, problem->size);
    problem->form->start(problem, null);
    memcpy(newton->parameters, null, problem->size * sizeof *null);
    int doublings = -1;
    do {
        newton->parameters[held] = null[held] + ldexp(value - null[held], -++doublings);
        if (!newton_evaluate(ctx, newton))
            return false;
    } while (!(newton->deviance < 1.5 * problem->null_deviance) && doublings < MOST_DOUBLINGS);
    for (; doublings > 0; doublings--) {
        if (!newton_run(ctx, newton, STEPS_EACH))
            return false;
        /* The gaps between thresholds must stay positive, so they are left as they are. */
        for (size_t j = 0; j < problem->size; j++)
            newton->parameters[j] += j > 0 && j < problem->first ? 0 : newton->parameters[j] - null[j];
    }
    newton->parameters[held] = value;
    return true;
}

bool levels_profile(Context *ctx, const Model *model, size_t held, double *start, double *rise) {
    const LevelProblem *problem = model->state;
    size_t first = problem->first;
    g_autoptr(Arena) arena = arena_new();
    Newton *newton = newton_new(ctx, arena, problem);
    if (!newton)
        return false;
    memcpy(newton->held + first, model->aliased, model->count * sizeof(bool));
    newton->held[first + held] = newton->deviance_only = true;
    if (!model->separated) {
        start_near_estimates(newton, first + held, start);
        if (!newton_run(ctx, newton, MOST_NEWTON_STEPS))
            return false;
    }
    if (!newton->converged && !(start_by_degrees(ctx, newton, first + held, start[held]) &&
                                newton_run(ctx, newton, MOST_NEWTON_STEPS)))
        return false;
    memcpy(start, newton->parameters + first, model->count * sizeof *start);
    *rise = newton->converged ? newton->deviance - model->deviance : NAN;
    return true;
}

void levels_describe_fit(const Model *model, Result *result) {
    const LevelProblem *problem = model->state;
    double df_model = 0;
    for (size_t j = 0; j < model->count; j++)
        df_model += model->term_of[j] != NO_TERM && !model->aliased[j];
    double g2 = df_model > 0 ? MAX(problem->null_deviance - model->deviance, 0) : 0;
    result_number(result, "deviance", model->deviance);
    result_number(result, "null_deviance", problem->null_deviance);
    result_number(result, "g2", g2);
    result_number(result, "df_model", df_model);
    result_number(result, "p", chisq_upper(g2, df_model));
    result_show_values(result, "n = {n}; deviance {deviance} (null {null_deviance}); AIC {aic}");
    if (df_model > 0)
        result_show_values(result, "Against the null model, G²({df_model}) = {g2}, p {=p}");
    size_t row = 0;
    while (problem->weights && row < model->frame->count &&
           problem->weights[row] == floor(problem->weights[row]))
        row++;
    if (problem->weights && row < model->frame->count)
        result_note(result, "Some weights are not whole numbers; the tests take them to be counts of cases.");
}
