#include "model/distance/distance.h"
#include "model/distance/jacobian.h"
#include "model/distance/search.h"
#include "model/loglin/loglin.h"
#include "numeric/linalg.h"

/* The negative binomial's theta is the whole model's, and is held in the smaller ones. */
static bool find_theta(Context *ctx, const Likelihood *likelihood, double *theta) {
    g_autoptr(Arena) arena = arena_new();
    DistanceEstimate *linear = search_linear(ctx, arena, likelihood, NULL, INFINITY);
    DistanceEstimate *best =
        linear && search_nearby(ctx, likelihood, linear, true)
            ? search_best(ctx, arena, likelihood, linear, linear, likelihood_dims(arena, likelihood))
            : NULL;
    if (!best || !search_nearby(ctx, likelihood, best, true))
        return false;
    *theta = best->theta;
    return true;
}

/* The search works with plain sums of squares. */
static bool check_magnitude(Context *ctx, const Model *model) {
    double size = linalg_norm(model->response.y, model->frame->count, 1);
    return model->settings.family->support != SUPPORT_REAL || size == 0 || (size > 1e-120 && size < 1e120) ||
           refuse(ctx, "`%s` is too %s for a distance term to be fitted; rescale it",
                  model->frame->response.name, size < 1 ? "small" : "large");
}

static bool refuse_start(Context *ctx, const Model *model) {
    return refuse(
        ctx,
        "even without its distance terms, no fit was found under link=%s that gives every row a mean that "
        "family=%s allows; try link=%s",
        model->settings.link->name, model->settings.family->name,
        model->settings.family->support == SUPPORT_PROPORTION ? "logit" : "log");
}

static bool climb_ladder(Context *ctx, const Model *model, Distances *distances) {
    const Likelihood *likelihood = distances->likelihood;
    double theta = INFINITY;
    if (likelihood->family->has_theta && !find_theta(ctx, likelihood, &theta))
        return false;
    DistanceEstimate *linear = search_linear(ctx, model->arena, likelihood, NULL, theta), *best = linear;
    if (linear && !isfinite(linear->unit + linear->deviance))
        return refuse_start(ctx, model);
    bool single = likelihood->term_count == 1;
    distances->rungs = 1 + (single ? likelihood->terms[0].dims : 1);
    Rung *ladder = arena_make(model->arena, Rung, distances->rungs);
    distances->ladder = ladder;
    for (size_t dims = 0; dims < distances->rungs; dims++) {
        if (dims > 0)
            best = search_best(ctx, model->arena, likelihood, linear, best,
                               single ? &dims : likelihood_dims(model->arena, likelihood));
        if (!(ladder[dims].estimate = best) || !jacobian_rank(ctx, likelihood, best, &ladder[dims].rank))
            return false;
    }
    return !likelihood->family->has_theta || search_nearby(ctx, likelihood, best, true);
}

static Tangent *find_tangents(Context *ctx, Arena *arena, const Distances *distances) {
    const Likelihood *likelihood = distances->likelihood;
    const DistanceEstimate *shown =
        estimate_new(ctx, arena, likelihood, distances_top(distances).estimate, NULL);
    Tangent *tangents = shown ? arena_make(arena, Tangent, likelihood->term_count) : NULL;
    for (size_t t = 0; tangents && t < likelihood->term_count; t++) {
        tangents[t].points = shown->terms[t];
        if (!points_identify(ctx, &tangents[t].points) || !tangent_find(ctx, arena, &tangents[t]))
            return NULL;
    }
    return tangents;
}

static const ModelKind *linear_kind(const Model *model) {
    return model->kind->least_squares ? &lm_kind : &glm_kind;
}

static bool fit_on_tangent(Context *ctx, const Model *unfitted, const Tangent *tangents, Model *model) {
    *model = *unfitted;
    model->design = tangent_design(ctx, model->arena, model->frame, model->settings.sum_to_zero, tangents);
    return model->design && linear_kind(model)->fit(ctx, model);
}

static bool coordinates_diverge(const Model *model) {
    for (size_t j = model_reported(model); model->separated && j < model->count; j++)
        if (model->diverging[j])
            return true;
    return false;
}

/* At a maximum the tangent has nothing more to give. Where it has, the points are still on their way. */
static bool is_at_maximum(const Model *model, const Distances *distances) {
    const DistanceEstimate *best = distances_top(distances).estimate;
    double deviance = best->deviance + distances->likelihood->within;
    return model->converged && !coordinates_diverge(model) &&
           fabs(deviance - model->deviance) <= 1e-6 * best->unit + 1e-9 * deviance + best->rounding;
}

/* Under a link such as the identity, finite coordinates can take a mean to the end of its range. */
static bool has_mean_at_edge(const Model *model) {
    Support support = model->settings.family->support;
    if (support != SUPPORT_COUNT && support != SUPPORT_PROPORTION)
        return false;
    for (size_t row = 0; row < model->frame->count; row++) {
        double mean = model->fitted->numbers[row], edge = support == SUPPORT_PROPORTION && mean > 0.5;
        if (fabs(mean - edge) < 1e-8 && isfinite(model->settings.link->of(edge)))
            return true;
    }
    return false;
}

/* The tangent's fit would flatter such a model, so each term keeps only its first column: the term itself. */
static bool fit_where_stopped(Context *ctx, const Model *unfitted, Tangent *tangents, Model *model) {
    size_t count = unfitted->distances->likelihood->term_count;
    for (size_t t = 0; t < count; t++)
        tangents[t].width = 1;
    if (!fit_on_tangent(ctx, unfitted, tangents, model))
        return false;
    model->converged = false;
    model->separated &= !coordinates_diverge(model);
    if (model->separated)
        model->trouble = "The map cannot be trusted either. Merge such levels with others, or leave them out "
                         "with `if`.";
    else if (!has_mean_at_edge(model))
        model->trouble =
            "Some coordinates grow without bound, as they do where cells are empty or hold only zeros, or "
            "where one factor of a triad takes up all the interaction. Use fewer dimensions, merge rare "
            "levels, or give each pair of factors its own `dist`.";
    return true;
}

/* The columns may fall short of the parameters: after fit_where_stopped, or where a dimension is exactly
 * zero. */
static bool charge_for_rank(Context *ctx, Model *model, size_t rank) {
    if (rank <= model->rank)
        return true;
    model->rank = rank;
    model->df_residual = (double)(model->n - rank);
    if (!model->settings.family->fixed_scale)
        model->scale = model->df_residual > 0 ? sqrt(model->pearson_squares / model->df_residual) : NAN;
    return linear_model_finish(ctx, model, model->coefficients, model->aliased, model->unscaled_root);
}

static bool fit(Context *ctx, Model *model) {
    const ModelFrame *frame = model->frame;
    if (!formula_has_distances(&frame->formula)) {
        model->kind = model->settings.cells ? &loglin_kind : linear_kind(model);
        return model->kind->fit(ctx, model);
    }
    Distances *distances = arena_make(model->arena, Distances, 1);
    model->distances = distances;
    Model unfitted = *model;
    if (!distance_check(ctx, frame, model->settings) || !linear_model_start(ctx, model) ||
        !check_magnitude(ctx, model) ||
        !(distances->likelihood =
              likelihood_new(ctx, model->arena, frame, model->settings, model->response)) ||
        !climb_ladder(ctx, model, distances))
        return false;
    Tangent *tangents = find_tangents(ctx, model->arena, distances);
    distances->tangents = tangents;
    if (!tangents || !fit_on_tangent(ctx, &unfitted, tangents, model) ||
        (!is_at_maximum(model, distances) && !fit_where_stopped(ctx, &unfitted, tangents, model)) ||
        !charge_for_rank(ctx, model, distances_top(distances).rank))
        return false;
    distances->solution = g_steal_pointer(&model->solution);
    if (model->settings.cells)
        loglin_count_cases(model);
    return true;
}

const ModelKind *distance_kind_for(const ModelKind *linear) {
    static const ModelKind by_squares = {fit,
                                         distance_describe,
                                         linear_model_linearise,
                                         distance_without,
                                         .least_squares = true,
                                         .reaches = distance_reaches};
    static const ModelKind by_likelihood = {fit,
                                            distance_describe,
                                            linear_model_linearise,
                                            distance_without,
                                            distance_profile,
                                            .reaches = distance_reaches};
    return linear->least_squares ? &by_squares : &by_likelihood;
}
