/* Proportional fitting finds the maximum cheaply, and is all that a submodel's deviance needs. The GLM's fit
 * then starts there, and gives the standard errors; it also finishes the job where scaling is slow. */
#include "model/loglin/loglin.h"

#include "model/glm.h"
#include "model/loglin/associations.h"
#include "model/span.h"
#include "numeric/proportional.h"
#include "numeric/wide.h"

ModelSettings loglin_settings(void) {
    return (ModelSettings){family_named("poisson"), link_named("log"), .sum_to_zero = true, .cells = true};
}

void loglin_count_cases(Model *model) {
    model->n = 0;
    for (size_t cell = 0; cell < model->frame->count; cell++)
        model->n += (size_t)model->response.y[cell];
}

static ProportionalProblem problem_of(Arena *arena, const ModelFrame *cells, const bool *kept,
                                      double tolerance) {
    ProportionalProblem problem = {cell_extents(arena, cells), cell_counts(cells), .tolerance = tolerance};
    problem.margins = cell_margins(arena, cells, kept, &problem.margin_count);
    return problem;
}

/* The coefficients that give these logarithms. */
static double *coefficients_of(Context *ctx, Arena *arena, const Model *model, const double *logs) {
    const ModelFrame *cells = model->frame;
    Extents extents = cell_extents(arena, cells);
    double *coefficients = arena_make(arena, double, model->count);
    size_t *dimensions = arena_make(arena, size_t, extents.count);
    mem_auto double *spare = mem_new(ctx, double, cells->count);
    bool ok = spare && margin_effects(ctx, extents, NULL, 0, logs, coefficients, spare);
    for (size_t t = 0; ok && t < cells->formula.term_count; t++) {
        Term term = cells->formula.terms[t];
        for (size_t i = 0; i < term.count; i++)
            dimensions[i] = cell_dimension(cells, term.variables[i]);
        ok = margin_effects(ctx, extents, dimensions, term.count, logs,
                            coefficients + model->design->term_starts[t], spare);
    }
    return ok ? coefficients : NULL;
}

/* Cells within a margin of 0 expect exactly 0, and tell nothing about the others, so they get no weight. */
static bool set_aside_empty(Context *ctx, Model *model, const double *fitted) {
    size_t count = model->frame->count, first = 0;
    while (first < count && fitted[first] > 0)
        first++;
    if (first == count)
        return true;
    double *weights = arena_array(ctx, model->arena, double, count);
    for (size_t cell = 0; weights && cell < count; cell++)
        weights[cell] = fitted[cell] > 0;
    return (model->response.weights = weights);
}

/* The coefficients that the cells with weight do not determine are reported as aliased, but keep the values
 * that predict next to nothing for the rest. */
static bool take_back_empty(Context *ctx, Model *model, Model *on_support) {
    g_autoptr(Arena) scratch = arena_new();
    bool *redundant = arena_make(model->arena, bool, 2 * model->count),
         *undetermined = redundant + model->count;
    for (size_t j = 0; j < model->count; j++)
        redundant[j] = model->root[j * model->count + j] == 0;
    on_support->aliased = redundant;
    Model counted = *on_support;
    for (size_t j = 0; j < model->count; j++)
        counted.rank -= redundant[j];
    counted.response.trials = on_support->response.weights;
    const double *blind = span_blind_direction(ctx, scratch, &counted);
    if (!blind)
        return false;
    bool *diverging = arena_make(model->arena, bool, model->count);
    for (size_t j = 0; j < model->count; j++) {
        undetermined[j] = fabs(blind[j]) > BLIND_BEYOND;
        diverging[j] = model->diverging[j] && !undetermined[j];
    }
    for (size_t cell = 0; cell < model->frame->count; cell++)
        if (model->response.weights[cell] == 0)
            model->fitted->numbers[cell] = model->residuals->numbers[cell] = 0;
    model->blind =
        memcpy(arena_make(model->arena, double, model->count), blind, model->count * sizeof *blind);
    model->aliased = undetermined;
    model->diverging = diverging;
    model->response.weights = NULL;
    return true;
}

static void remove_rounding_error(Model *saturated) {
    saturated->deviance = saturated->pearson_squares = 0;
    for (size_t cell = 0; cell < saturated->frame->count; cell++) {
        saturated->fitted->numbers[cell] = saturated->response.y[cell];
        saturated->residuals->numbers[cell] = 0;
    }
}

/* Its state is the GLM that was fitted. */
static bool fit(Context *ctx, Model *model) {
    g_autoptr(Arena) scratch = arena_new();
    ProportionalFit scaled;
    if (!linear_model_start(ctx, model) ||
        !proportional_fit(ctx, scratch, problem_of(scratch, model->frame, NULL, 1e-16), true, &scaled))
        return false;
    const double *start = coefficients_of(ctx, scratch, model, scaled.logs);
    if (!start || !set_aside_empty(ctx, model, scaled.fitted) || !glm_fit_from(ctx, model, start))
        return false;
    Model *glm = arena_make(model->arena, Model, 1);
    *glm = *model;
    model->state = glm;
    if (model->response.weights && !take_back_empty(ctx, model, glm))
        return false;
    if (model->df_residual == 0)
        remove_rounding_error(model);
    loglin_count_cases(model);
    model->trouble = "The cause is the pattern of empty cells: merge rare levels, or drop a term.";
    return true;
}

/* Marks the terms that are left; false unless they are whole, and have their margins and the intercept. */
static bool leaves_hierarchy(const Model *model, const bool *dropped, bool *kept) {
    const Formula *formula = &model->frame->formula;
    const size_t *starts = model->design->term_starts;
    for (size_t t = 0; t < formula->term_count; t++) {
        kept[t] = !dropped[starts[t]];
        for (size_t j = starts[t]; j < starts[t + 1]; j++)
            if (dropped[j] == kept[t])
                return false;
        for (size_t lower = 0; kept[t] && lower < t; lower++)
            if (!kept[lower] && term_contains(formula->terms[t], formula->terms[lower]))
                return false;
    }
    return !dropped[0];
}

static bool deviance_of(Context *ctx, const Model *model, double *fitted, double *deviance) {
    enum { BLOCK = 512 };
    double variances[BLOCK], deviances[BLOCK], ones[BLOCK];
    for (size_t i = 0; i < BLOCK; i++)
        ones[i] = 1;
    Wide total = {0, 0};
    for (size_t start = 0; start < model->frame->count; start += BLOCK) {
        Means means = {fitted + start, ones, ones, MIN(BLOCK, model->frame->count - start)};
        model->settings.family->weigh_all(model->response.y + start, means, INFINITY, variances, deviances);
        for (size_t i = 0; i < means.count; i++)
            wide_accumulate(&total, means.mean[i] > 0 ? deviances[i] : 0);
    }
    *deviance = wide_value(total);
    return context_continue(ctx);
}

static bool without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    g_autoptr(Arena) arena = arena_new();
    bool *kept = arena_make(arena, bool, model->frame->formula.term_count);
    ProportionalFit scaled = {0};
    if (leaves_hierarchy(model, dropped, kept) &&
        !proportional_fit(ctx, arena, problem_of(arena, model->frame, kept, 1e-11), false, &scaled))
        return false;
    if (scaled.converged) {
        *out = (Submodel){.converged = true};
        if (!deviance_of(ctx, model, scaled.fitted, &out->rise))
            return false;
        out->rise -= model->deviance;
    } else {
        Model whole = *model;
        whole.separated |= ((const Model *)model->state)->response.weights != NULL;
        if (!glm_kind.without(ctx, &whole, dropped, out))
            return false;
    }
    out->rank = 0;
    for (size_t j = 0; j < model->count; j++)
        out->rank += !dropped[j];
    return true;
}

static bool profile(Context *ctx, const Model *model, size_t held, double *start, double *rise) {
    return glm_kind.profile(ctx, model->state, held, start, rise);
}

const ModelKind loglin_kind = {fit,     loglin_describe, linear_model_linearise,
                               without, profile,         .associations = associations_report};
