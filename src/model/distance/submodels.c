/* Smaller models within a distance model. Each needs a search of its own. */
#include "model/distance/distance.h"
#include "model/distance/jacobian.h"
#include "model/distance/search.h"
#include "model/distance/simulate.h"

/* The design's columns that are left out (NULL for none), and the dimensions of each distance term. */
typedef struct {
    const bool *dropped;
    size_t *dims;
} Shape;

static size_t first_distance_term(const Model *model) {
    return formula_ordinary_count(&model->frame->formula);
}

static Shape whole_shape(Arena *arena, const Model *model) {
    return (Shape){NULL, likelihood_dims(arena, model->distances->likelihood)};
}

static bool is_margin_of_points(const Model *model, const size_t *dims, size_t column) {
    const Formula *formula = &model->frame->formula;
    size_t term = model->term_of[column], first = first_distance_term(model);
    for (size_t t = first; term != NO_TERM && t < formula->term_count; t++)
        if (dims[t - first] > 0 && term_contains(formula->terms[t], formula->terms[term]))
            return true;
    return term == NO_TERM;
}

static const DistanceEstimate *search_shape(Context *ctx, Arena *arena, const Model *model, Shape shape) {
    const Distances *distances = model->distances;
    const Likelihood *likelihood = distances->likelihood;
    bool all_columns = true, centred = false, all_dims = true;
    for (size_t j = 0; shape.dropped && j < model_reported(model); j++) {
        all_columns &= !shape.dropped[j];
        centred |= shape.dropped[j] && is_margin_of_points(model, shape.dims, j);
    }
    for (size_t t = 0; t < likelihood->term_count; t++)
        all_dims &= shape.dims[t] == likelihood->terms[t].dims;
    if (all_columns && (all_dims || likelihood->term_count == 1))
        return all_dims ? distances_top(distances).estimate : distances->ladder[shape.dims[0]].estimate;
    DistanceEstimate *linear =
        search_linear(ctx, arena, likelihood, shape.dropped, distances_top(distances).estimate->theta);
    if (!linear)
        return NULL;
    linear->centred = centred;
    linear->unit = distances->ladder[0].estimate->unit;
    return search_best(ctx, arena, likelihood, linear, linear, shape.dims);
}

bool distance_without(Context *ctx, const Model *model, const bool *dropped, Submodel *out) {
    g_autoptr(Arena) arena = arena_new();
    const Likelihood *likelihood = model->distances->likelihood;
    Shape shape = {dropped, likelihood_dims(arena, likelihood)};
    for (size_t t = 0; t < likelihood->term_count; t++)
        if (dropped[model->design->term_starts[first_distance_term(model) + t]])
            shape.dims[t] = 0;
    const DistanceEstimate *best = search_shape(ctx, arena, model, shape);
    if (!best)
        return false;
    *out = (Submodel){best->deviance + likelihood->within - model->deviance, .converged = best->converged};
    return jacobian_rank(ctx, likelihood, best, &out->rank);
}

/* The intercept and the factors' main effects are only defined together with the coordinates, and are
 * profiled on the tangent. */
bool distance_profile(Context *ctx, const Model *model, size_t held, double *start, double *rise) {
    g_autoptr(Arena) arena = arena_new();
    const Likelihood *likelihood = model->distances->likelihood;
    if (is_margin_of_points(model, likelihood_dims(arena, likelihood), held))
        return glm_kind.profile(ctx, model, held, start, rise);
    const DistanceEstimate *best = distances_top(model->distances).estimate;
    DistanceEstimate *moved = estimate_new(ctx, arena, likelihood, best, NULL);
    if (!moved)
        return false;
    for (size_t j = 0; j < model_reported(model); j++)
        moved->parameters[j] += start[j] - model->coefficients[j];
    moved->held[held] = true;
    if (!search_nearby(ctx, likelihood, moved, false))
        return false;
    *rise = isinf(moved->deviance) ? NAN : moved->deviance - best->deviance;
    return true;
}

typedef struct {
    double linear, best; /* without the distance terms, and with them */
    double rounding;
} Squares;

static bool fit_by_squares(Context *ctx, const Model *model, Response response, Squares *out) {
    g_autoptr(Arena) arena = arena_new();
    ModelSettings settings = {family_named("gaussian"), link_named("identity"),
                              .sum_to_zero = model->settings.sum_to_zero};
    const Likelihood *likelihood = likelihood_new(ctx, arena, model->frame, settings, response);
    const DistanceEstimate *none = likelihood ? search_linear(ctx, arena, likelihood, NULL, INFINITY) : NULL;
    const DistanceEstimate *best =
        none ? search_best(ctx, arena, likelihood, none, none, likelihood_dims(arena, likelihood)) : NULL;
    if (best)
        *out = (Squares){none->deviance + likelihood->within, best->deviance + likelihood->within,
                         best->rounding};
    return best;
}

double distance_residual_squares(Context *ctx, const Model *model, const double *y) {
    Squares squares;
    return fit_by_squares(ctx, model, (Response){y, model->response.weights}, &squares) ? squares.best : NAN;
}

/* Fits the predictor by least squares, and sees whether anything is left. */
bool distance_reaches(Context *ctx, const Model *model, const double *linear, bool *reached) {
    Squares squares;
    if (!fit_by_squares(ctx, model, (Response){linear, model->response.trials}, &squares))
        return false;
    *reached = squares.best <= 1e-10 * squares.linear + 1e4 * squares.rounding;
    return true;
}

const char *distance_why_unsimulated(const Model *model) {
    if (model->settings.family->quasi)
        return "A quasi family has no distribution to draw from, so there is no simulated p.";
    if (model_needs_wald(model))
        return "Robust errors leave the distribution of the responses open, so there is no simulated p.";
    return model->settings.simulations ? NULL : "With simulations=0 there is no simulated p.";
}

static bool test_shapes(Context *ctx, const Model *model, Shape smaller, Shape larger, double *p) {
    *p = NAN;
    if (distance_why_unsimulated(model) || (!model->settings.family->fixed_scale && model->df_residual == 0))
        return true;
    g_autoptr(Arena) arena = arena_new();
    SimulatedTest test = {search_shape(ctx, arena, model, smaller), search_shape(ctx, arena, model, larger),
                          distances_top(model->distances).estimate, model->settings.simulations,
                          model->settings.random_key};
    return test.smaller && test.larger && simulate_test(ctx, model->distances->likelihood, test, p);
}

bool distance_test_dimension(Context *ctx, const Model *model, size_t dims, double *p) {
    return test_shapes(ctx, model, (Shape){NULL, &(size_t){dims - 1}}, (Shape){NULL, &dims}, p);
}

bool distance_test_term(Context *ctx, const Model *model, size_t term, bool sequential, double *p) {
    *p = NAN;
    if (term < first_distance_term(model) || term >= model->frame->formula.term_count)
        return true;
    g_autoptr(Arena) arena = arena_new();
    Shape smaller = whole_shape(arena, model), larger = whole_shape(arena, model);
    size_t tested = term - first_distance_term(model);
    for (size_t t = tested + 1; sequential && t < model->distances->likelihood->term_count; t++)
        smaller.dims[t] = larger.dims[t] = 0;
    smaller.dims[tested] = 0;
    return test_shapes(ctx, model, smaller, larger, p);
}

/* The term in another formula that is on the same variables, and is a distance term or not as this one is. */
static size_t counterpart(const Formula *another, const Formula *own, Term term) {
    for (size_t t = 0; t < another->term_count; t++) {
        Term other = another->terms[t];
        size_t shared = 0;
        for (size_t i = 0; other.count == term.count && i < term.count; i++)
            for (size_t j = 0; j < term.count; j++)
                shared += text_equal(own->names[term.variables[i]], another->names[other.variables[j]]);
        if (shared == term.count && !other.distance == !term.distance)
            return t;
    }
    return NO_TERM;
}

bool distance_adds_dimensions(const Model *outer, const Model *inner) {
    const Formula *formula = &outer->frame->formula, *within = &inner->frame->formula;
    for (size_t t = first_distance_term(outer); outer->distances && t < formula->term_count; t++) {
        size_t same = counterpart(within, formula, formula->terms[t]);
        if (same == NO_TERM || within->terms[same].distance->dims < formula->terms[t].distance->dims)
            return true;
    }
    return false;
}

bool distance_test_nested(Context *ctx, const Model *outer, const Model *inner, double *p) {
    *p = NAN;
    if (!inner->design || inner->smooths || inner->settings.family != outer->settings.family)
        return true;
    g_autoptr(Arena) arena = arena_new();
    const Formula *formula = &outer->frame->formula, *within = &inner->frame->formula;
    size_t *kept = arena_make(arena, size_t, formula->term_count); /* its dimensions, or 1 */
    for (const Term *term = within->terms; term < within->terms + within->term_count; term++) {
        size_t t = counterpart(formula, within, *term);
        if (t == NO_TERM || (term->distance && term->distance->dims > formula->terms[t].distance->dims))
            return true;
        kept[t] = term->distance ? term->distance->dims : 1;
    }
    bool *dropped = arena_make(arena, bool, outer->count);
    for (size_t j = 0; j < model_reported(outer); j++)
        dropped[j] = outer->term_of[j] != NO_TERM && !kept[outer->term_of[j]];
    return test_shapes(ctx, outer, (Shape){dropped, kept + first_distance_term(outer)},
                       whole_shape(arena, outer), p);
}
