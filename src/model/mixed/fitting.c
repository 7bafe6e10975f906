#include "model/mixed/fitting.h"

#include "numeric/decompose.h"

#include <string.h>

/* An SD this far below its threshold changes the likelihood by nothing that matters. */
static const double NEGLIGIBLE = 1e-3;
/* Of -2 log-likelihood over one unit of θ. */
static const double LEAST_CURVATURE = 1e-4;

bool fitting_start(Context *ctx, Fitting *fitting, const double *response, const bool *left_out) {
    Model *model = fitting->model;
    LeastSquares *lsq = lsq_new(ctx, model->arena, model->gradient);
    if (!lsq)
        return false;
    lsq->responses = (Responses){.response = response, .weights = model->response.weights};
    lsq->left_out = left_out;
    lsq->rough_residuals = model->settings.family->fixed_scale;
    if (!lsq_solve(ctx, lsq) || (!lsq->rough_residuals &&
                                 !lsq_residuals(ctx, lsq, model->fitted->numbers, model->residuals->numbers)))
        return false;
    size_t count = model->count;
    double *basis = arena_array(ctx, model->arena, double, count * lsq->rank);
    bool *aliased = arena_make(model->arena, bool, count);
    for (size_t j = 0; basis && j < count; j++)
        if (!(aliased[j] = lsq->aliased[j] || (left_out && left_out[j])))
            memcpy(basis + model->rank++ * count, lsq->root + j * count, count * sizeof *basis);
    model->aliased = aliased;
    fitting->plain = lsq;
    fitting->basis = basis;
    return basis && (fitting->system = system_new(ctx, fitting->arena, fitting->mixed->effects));
}

typedef struct {
    const Model *model;
    const Effects *effects;
    const double *expanded, *weights, *last;
    double *with_effects, *own;
} Crossing;

static void cross_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Crossing *crossing = data;
    size_t rank = crossing->model->rank, width = rank + (crossing->last != NULL), count = block->count;
    double *columns = block->scratch, *weighted = columns + width * block->stride;
    tall_multiply_all(crossing->model->gradient, block, crossing->expanded, rank, columns);
    if (crossing->last)
        memcpy(columns + rank * block->stride, crossing->last + block->start, count * sizeof *columns);
    for (size_t j = 0; j < width; j++) {
        for (size_t i = 0; i < count; i++)
            weighted[i] = columns[j * block->stride + i] *
                          (crossing->weights ? crossing->weights[block->start + i] : 1);
        effects_add_transposed(crossing->effects, weighted, (Range){block->start, block->start + count},
                               crossing->with_effects + j * crossing->effects->size);
        for (size_t i = 0; crossing->own && i <= j; i++)
            crossing->own[j * width + i] += shifted_dot(columns + i * block->stride, 0, weighted, count);
    }
}

bool mixed_cross(Context *ctx, const Model *model, const double *basis, const double *weights,
                 const double *last, double *with_effects, double *own) {
    mem_auto double *expanded = tall_expand_all(ctx, model->gradient, basis, model->rank);
    Crossing crossing = {model, mixed_effects(model), expanded, weights, last, with_effects, own};
    return expanded && tall_pass(ctx, model->gradient,
                                 (TallPass){stripes_of(model->frame->count, 1), model->rank + 2,
                                            .visit = cross_block, .data = &crossing});
}

/* The basis is orthonormal, so a column of Z lies in its span if their products have that column's length. */
static bool check_beyond_design(Context *ctx, const Fitting *fitting, const EffectTerm *term,
                                const double *with_effects) {
    const System *system = fitting->system;
    for (size_t j = 0; j < term->width; j++) {
        double length = 0, matched = 0;
        for (size_t at = term->start + j; at < effects_end(term); at += term->width) {
            length += system->products[(size_t)system->pattern.starts[at] + j];
            for (size_t k = 0; k < fitting->model->rank; k++)
                matched += pow(with_effects[k * system->effects->size + at], 2);
        }
        if (matched > (1 - 1e-9) * length)
            return refuse_at(ctx, fitting->model->frame->extras[random_first_key(term->written)].span,
                             "the fixed terms already give each group of `%s` its own `%s`, so `%s` has no "
                             "variance left to find; keep it as fixed or as random, not both",
                             term->written->group, term->names[j], term->written->text);
    }
    return true;
}

bool fitting_cross(Context *ctx, Fitting *fitting, const double *last, double *with_effects, double *own) {
    const double *weights = fitting->model->response.weights;
    system_weigh(fitting->system, weights);
    system_thresholds(fitting->system, fitting->thresholds);
    if (!mixed_cross(ctx, fitting->model, fitting->basis, weights, last, with_effects, own))
        return false;
    EACH_TERM (term, fitting->mixed->effects)
        if (!check_beyond_design(ctx, fitting, term, with_effects))
            return false;
    return true;
}

void fitting_uncorrelated(const Fitting *fitting, const double *sds, double *theta) {
    EACH_TERM (term, fitting->mixed->effects) {
        for (size_t j = 0; j < term->width; j++)
            for (size_t i = j; i < term->width; i++)
                *theta++ = i == j ? *sds : 0;
        sds++;
    }
}

/* An element of Λ matters in proportion to what its row has left over: the diagonal. */
void fitting_units(const Fitting *fitting, const double *theta, double *units) {
    const double *threshold = fitting->thresholds;
    EACH_TERM (term, fitting->mixed->effects) {
        double of_row[MOST_EFFECTS];
        for (size_t j = 0; j < term->width; theta += term->width - j++)
            of_row[j] = hypot(*theta, *threshold);
        for (size_t j = 0; j < term->width; j++)
            for (size_t i = j; i < term->width; i++)
                *units++ = of_row[i];
        threshold++;
    }
}

/* A term is singular where its Λ has a negligible singular value, which the diagonal may not show. */
static bool settle_term(Context *ctx, double *lambda, size_t width, double least, bool *singular) {
    double copy[MOST_EFFECTS * MOST_EFFECTS], values[MOST_EFFECTS];
    if (!decompose_singular(ctx, memcpy(copy, lambda, width * width * sizeof *copy), width, width, values,
                            NULL, NULL))
        return false;
    *singular = values[width - 1] < least;
    if (values[0] < least)
        memset(lambda, 0, width * width * sizeof *lambda);
    return true;
}

Bottom *fitting_descend(Context *ctx, Fitting *fitting, const Bowl *bowl, const double *start) {
    Mixed *mixed = fitting->mixed;
    const Effects *effects = mixed->effects;
    Bottom *bottom = bowl_descend(ctx, fitting->arena, bowl, start);
    if (!bottom)
        return NULL;
    if (isnan(bottom->value))
        return refuse_null(
            ctx,
            "the likelihood of `%s` cannot be computed, as its numbers or weights are too extreme; "
            "rescale them",
            fitting->model->frame->response.name);
    double *lambda = arena_make(fitting->model->arena, double, effects->squares);
    effects_unpack(effects, bottom->x, lambda);
    for (size_t t = 0; t < effects->count; t++)
        if (!settle_term(ctx, lambda + effects->terms[t].square_start, effects->terms[t].width,
                         NEGLIGIBLE * fitting->thresholds[t], &mixed->singular[t]))
            return NULL;
    mixed->lambda = lambda;
    fitting->model->converged = bottom->converged;
    return bottom;
}

bool fitting_errors(Context *ctx, Fitting *fitting, const double *hessian, size_t size, double *errors,
                    size_t *count) {
    size_t m = fitting->mixed->effects->parameters;
    mem_auto double *block = mem_new(ctx, double, m *(m + 1));
    if (!block)
        return false;
    double *curvatures = block + m * m;
    for (size_t j = 0; j < m; j++)
        memcpy(block + j * m, hessian + j * size, m * sizeof *block);
    if (!decompose_symmetric(ctx, block, m, m, curvatures, errors))
        return false;
    for (*count = 0; *count < m && curvatures[*count] > LEAST_CURVATURE; ++*count)
        for (size_t i = 0; i < m; i++)
            errors[*count * m + i] *= sqrt(2 / curvatures[*count]);
    fitting->mixed->undetermined = *count < m;
    return true;
}

void fitting_copy_covariances(const Fitting *fitting, double *variances) {
    const System *system = fitting->system;
    EACH_TERM (term, system->effects)
        for (size_t first = term->start, stride; first < effects_end(term); first += term->width) {
            const double *block = system_block(system, system->entries, first, &stride);
            for (size_t j = 0; j < term->width; j++)
                memcpy(variances + j * term->width, block + j * stride, term->width * sizeof *block);
            variances += term->width * term->width;
        }
}

bool fitting_keep(Context *ctx, const Fitting *fitting, const double *covariances) {
    size_t count = fitting->mixed->effects->group_squares;
    double *kept = arena_array(ctx, fitting->model->arena, double, count);
    return kept && (fitting->mixed->blup_covariances = memcpy(kept, covariances, count * sizeof *kept));
}

bool fitting_fixed_part(Context *ctx, const Fitting *fitting, const double *start, const double *more,
                        double *coefficients, double *linear) {
    const Model *model = fitting->model;
    linalg_multiply(fitting->basis, PLAIN, more, PLAIN, model->count, model->rank, 1, coefficients);
    for (size_t j = 0; j < model->count; j++)
        coefficients[j] += start[j];
    if (!tall_apply(ctx, model->gradient, coefficients, linear))
        return false;
    for (size_t row = 0; model->frame->offset && row < model->frame->count; row++)
        linear[row] += model->frame->offset[row];
    return true;
}

bool fitting_finish(Context *ctx, const Fitting *fitting, const double *start, const double *more,
                    const double *u, double unit) {
    Model *model = fitting->model;
    Mixed *mixed = fitting->mixed;
    size_t size = mixed->effects->size, rows = model->frame->count;
    double *coefficients = arena_make(model->arena, double, model->count);
    double *blups = arena_array(ctx, model->arena, double, size);
    double *linear = model->settings.family->fixed_scale ? arena_array(ctx, model->arena, double, rows)
                                                         : model->fitted->numbers;
    if (!blups || !linear || !fitting_fixed_part(ctx, fitting, start, more, coefficients, linear))
        return false;
    effects_scale(mixed->effects, mixed->lambda, PLAIN, u, blups);
    for (size_t at = 0; at < size; at++)
        blups[at] *= unit;
    effects_add(mixed->effects, blups, (Range){0, rows}, linear);
    model->coefficients = coefficients;
    model->linear = linear;
    mixed->blups = blups;
    return true;
}

bool fitting_set_roots(Context *ctx, const Fitting *fitting, const double *root) {
    Model *model = fitting->model;
    size_t square = model->count * model->count;
    double *roots = arena_array(ctx, model->arena, double, 2 * square);
    if (!roots)
        return false;
    linalg_multiply(fitting->basis, PLAIN, root, PLAIN, model->count, model->rank, model->rank, roots);
    for (size_t at = 0; at < square; at++)
        roots[square + at] = roots[at] * model->scale;
    model->unscaled_root = roots;
    model->root = roots + square;
    return true;
}
