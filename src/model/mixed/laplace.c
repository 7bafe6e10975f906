/* Generalized linear mixed models, by the Laplace approximation: the deviance at the most likely effects u,
 * plus uᵀu, plus the logarithm of the determinant of A. The search is over θ and the coefficients together.
 */
#include "base/simd.h"
#include "model/irls.h"
#include "model/mixed/fitting.h"
#include "numeric/decompose.h"
#include "numeric/wide.h"

#include <string.h>

enum { MOST_ITERATIONS = 200, CHUNK = 256 };

static const double NUDGE = 1e-5; /* of the linear predictor, for the derivatives of a link's functions */

typedef struct {
    Fitting *fitting;
    const Effects *effects;
    bool canonical;
    const double *origin; /* the coefficients of the fit without random effects */
    double reach;         /* makes the basis move the linear predictor by 1, as a root mean square */
    double *coefficients, *more, *sums;
    /* For each row. A curvature is the observed information, and a weight the expected. */
    double *fixed, *linear, *deviances, *scores, *curvatures, *weights, *pulls;
    /* For each effect. */
    double *u, *step, *b, *totals;
} Laplace;

/* For up to a chunk of rows. */
typedef struct {
    double deviances[CHUNK], scores[CHUNK], weights[CHUNK];
} Tangents;

VECTORISED static void find_tangents(const Laplace *laplace, size_t start, size_t count, double shift,
                                     Tangents *out) {
    const Model *model = laplace->fitting->model;
    const double *y = model->response.y + start;
    double linear[CHUNK], mean[CHUNK], rest[CHUNK], slope[CHUNK], variances[CHUNK];
    for (size_t i = 0; i < CHUNK; i++)
        linear[i] = i < count ? laplace->linear[start + i] + shift : 0;
    model->settings.link->invert_all(linear, (Means){mean, rest, slope, count});
    model->settings.family->weigh_all(y, (Means){mean, rest, slope, count}, INFINITY, variances,
                                      out->deviances);
    Support support = model->settings.family->support;
    for (size_t i = 0; i < count; i++) {
        double prior = response_weight(&model->response, start + i), ratio = prior * slope[i] / variances[i];
        out->deviances[i] *= prior;
        out->scores[i] = ratio * glm_residual(support, y[i], (Mean){mean[i], rest[i], 1});
        out->weights[i] = ratio * slope[i];
    }
}

/* The derivatives of the scores and weights by the linear predictor. */
static void find_changes(const Laplace *laplace, size_t start, size_t count, Tangents *out) {
    Tangents below;
    find_tangents(laplace, start, count, NUDGE, out);
    find_tangents(laplace, start, count, -NUDGE, &below);
    for (size_t i = 0; i < count; i++) {
        out->scores[i] = (out->scores[i] - below.scores[i]) / (2 * NUDGE);
        out->weights[i] = (out->weights[i] - below.weights[i]) / (2 * NUDGE);
    }
}

static void visit_rows(void *data, Range rows) {
    const Laplace *laplace = data;
    memcpy(laplace->linear + rows.start, laplace->fixed + rows.start,
           (rows.end - rows.start) * sizeof(double));
    effects_add(laplace->effects, laplace->b, rows, laplace->linear);
    for (size_t start = rows.start; start < rows.end; start += CHUNK) {
        size_t count = MIN(CHUNK, rows.end - start), bytes = count * sizeof(double);
        Tangents here;
        find_tangents(laplace, start, count, 0, &here);
        memcpy(laplace->deviances + start, here.deviances, bytes);
        memcpy(laplace->scores + start, here.scores, bytes);
        memcpy(laplace->weights + start, here.weights, bytes);
        if (!laplace->canonical)
            find_changes(laplace, start, count, &here);
        for (size_t i = 0; i < count; i++)
            laplace->curvatures[start + i] = laplace->canonical ? here.weights[i] : MAX(-here.scores[i], 0);
    }
}

static bool penalised_deviance(Context *ctx, Laplace *laplace, double *value) {
    const Effects *effects = laplace->effects;
    effects_scale(effects, laplace->fitting->system->lambda, PLAIN, laplace->u, laplace->b);
    if (!parallel_rows(ctx, effects->rows, 12, visit_rows, laplace))
        return false;
    double sum = shifted_dot(laplace->u, 0, laplace->u, effects->size);
    for (size_t row = 0; row < effects->rows; row++)
        sum += laplace->deviances[row];
    *value = sum;
    return true;
}

/* Zᵀ v, in `totals`. */
static const double *total(const Laplace *laplace, const double *v) {
    memset(laplace->totals, 0, laplace->effects->size * sizeof(double));
    effects_add_transposed(laplace->effects, v, (Range){0, laplace->effects->rows}, laplace->totals);
    return laplace->totals;
}

static bool factorise_with(Context *ctx, const Laplace *laplace, const double *weights,
                           double *log_determinant) {
    system_weigh(laplace->fitting->system, weights);
    return system_factorise(ctx, laplace->fitting->system, log_determinant);
}

/* Returns the most that it would move any effect, on the scale of the linear predictor or on its own. */
static double plan_step(const Laplace *laplace) {
    const System *system = laplace->fitting->system;
    size_t size = laplace->effects->size;
    effects_scale(laplace->effects, system->lambda, TRANSPOSED, total(laplace, laplace->scores),
                  laplace->step);
    for (size_t at = 0; at < size; at++)
        laplace->step[at] -= laplace->u[at];
    sparse_solve(system->factor, laplace->step, 1);
    effects_scale(laplace->effects, system->lambda, PLAIN, laplace->step, laplace->totals);
    double longest = 0;
    for (size_t at = 0; at < size; at++)
        longest = MAX(longest, MAX(fabs(laplace->totals[at]), fabs(laplace->step[at])));
    return longest;
}

static bool take_step(Context *ctx, Laplace *laplace, double length, double *value) {
    double before = *value, share = fmin(1, 4 / length), taken = 0;
    do {
        for (size_t at = 0; at < laplace->effects->size; at++)
            laplace->u[at] += (share - taken) * laplace->step[at];
        if (!penalised_deviance(ctx, laplace, value))
            return false;
        taken = share;
        share /= 2;
    } while (!(*value <= before) &&
             taken * length > 1e-3); /* a shorter step is safe, and rounding may hide its gain */
    return true;
}

/* Newton's method, from the last effects. Once the steps are short, one factor serves them all. The
 * determinant follows any error in u at first order, so they go on until they are only rounding error. NaN if
 * they do not. */
static bool find_modes(Context *ctx, Laplace *laplace, double *value) {
    if (!penalised_deviance(ctx, laplace, value))
        return false;
    double length = INFINITY, log_determinant = 0;
    for (int steps = 0; steps < MOST_ITERATIONS && isfinite(*value); steps++) {
        if (length > 1e-2 && !factorise_with(ctx, laplace, laplace->curvatures, &log_determinant))
            return false;
        if (isnan(log_determinant))
            break;
        double last = length;
        length = plan_step(laplace);
        if (length < 1e-11 || (length < 1e-7 && length > last / 2))
            return true;
        if (!take_step(ctx, laplace, length, value))
            return false;
    }
    memset(laplace->u, 0, laplace->effects->size * sizeof(double));
    *value = NAN;
    return true;
}

/* How each row's linear predictor changes the determinant, through its weight. */
static void find_pulls(void *data, Range rows) {
    const Laplace *laplace = data;
    system_row_variances(laplace->fitting->system, rows, laplace->pulls);
    for (size_t start = rows.start; start < rows.end; start += CHUNK) {
        size_t count = MIN(CHUNK, rows.end - start);
        Tangents changes;
        find_changes(laplace, start, count, &changes);
        for (size_t i = 0; i < count; i++)
            laplace->pulls[start + i] *= changes.weights[i];
    }
}

static void add_design_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Laplace *laplace = data;
    tall_add_transposed(laplace->fitting->model->gradient, block, laplace->pulls + block->start, NULL,
                        laplace->sums);
}

/* The modes move with the parameters, and the weights with them. One solution, t = A⁻¹ΛᵀZᵀ pulls, allows for
 * that in every derivative: it turns the pulls into the whole derivative by each row's linear predictor. */
static bool add_slopes_of_rows(Context *ctx, Laplace *laplace, double *by_coefficient) {
    const Effects *effects = laplace->effects;
    const System *system = laplace->fitting->system;
    const Model *model = laplace->fitting->model;
    double *t = laplace->step, *moves = memset(laplace->deviances, 0, effects->rows * sizeof *moves);
    effects_scale(effects, system->lambda, TRANSPOSED, total(laplace, laplace->pulls), t);
    sparse_solve(system->factor, t, 1);
    effects_scale(effects, system->lambda, PLAIN, t, laplace->b);
    effects_add(effects, laplace->b, (Range){0, effects->rows}, moves);
    for (size_t row = 0; row < effects->rows; row++)
        laplace->pulls[row] -= 2 * laplace->scores[row] + laplace->curvatures[row] * moves[row];
    effects_add_outer(effects, 1, total(laplace, laplace->pulls), laplace->u, system->slopes);
    effects_add_outer(effects, 1, total(laplace, laplace->scores), t, system->slopes);

    memset(laplace->sums, 0, tall_expanded_size(model->gradient) * sizeof(double));
    if (!tall_pass(ctx, model->gradient,
                   (TallPass){stripes_of(effects->rows, 1), .visit = add_design_block, .data = laplace}))
        return false;
    tall_collapse(model->gradient, laplace->sums, laplace->coefficients);
    for (size_t j = 0; j < model->rank; j++)
        by_coefficient[j] = laplace->reach * shifted_dot(laplace->fitting->basis + j * model->count, 0,
                                                         laplace->coefficients, model->count);
    return true;
}

static const double *on_basis(const Laplace *laplace, const double *x) {
    for (size_t j = 0; j < laplace->fitting->model->rank; j++)
        laplace->more[j] = laplace->reach * x[laplace->effects->parameters + j];
    return laplace->more;
}

/* After the gradient come the determinant's logarithm, u, and the covariances of the effects. */
static bool evaluate(Context *ctx, void *data, const double *x, double *value, double *outputs) {
    Laplace *laplace = data;
    const Effects *effects = laplace->effects;
    System *system = laplace->fitting->system;
    double *log_determinant = outputs + effects->parameters + laplace->fitting->model->rank, observed = 0;
    effects_unpack(effects, x, system->lambda);
    if (!fitting_fixed_part(ctx, laplace->fitting, laplace->origin, on_basis(laplace, x),
                            laplace->coefficients, laplace->fixed) ||
        !find_modes(ctx, laplace, value) ||
        (!isnan(*value) && !factorise_with(ctx, laplace, laplace->weights, log_determinant)))
        return false;
    if (isnan(*value += *log_determinant))
        return true;
    if (!system_invert(ctx, system) || !parallel_rows(ctx, effects->rows, 12, find_pulls, laplace))
        return false;
    memcpy(log_determinant + 1, laplace->u, effects->size * sizeof(double));
    fitting_copy_covariances(laplace->fitting, log_determinant + 1 + effects->size);
    if (!laplace->canonical && !factorise_with(ctx, laplace, laplace->curvatures, &observed))
        return false;
    if (isnan(observed))
        *value = NAN;
    else if (!add_slopes_of_rows(ctx, laplace, outputs + effects->parameters))
        return false;
    effects_pack(effects, system->slopes, outputs);
    return true;
}

static void find_units(const void *data, const double *x, double *units) {
    const Laplace *laplace = data;
    fitting_units(laplace->fitting, x, units);
    for (size_t j = 0; j < laplace->fitting->model->rank; j++)
        units[laplace->effects->parameters + j] = 1;
}

/* The coefficients' information, less what it costs them that θ is estimated too. Under separation some of it
 * is only rounding error. */
static bool find_roots(Context *ctx, const Laplace *laplace, const Bowl *bowl, const Bottom *bottom) {
    size_t size = bowl->size, m = laplace->effects->parameters, rank = size - m, count;
    mem_auto double *hessian = mem_new(ctx, double, size *size + m * m + rank * (m + 2 * rank + 1));
    if (!hessian)
        return false;
    double *errors = hessian + size * size, *shared = errors + m * m, *information = shared + rank * m,
           *root = information + rank * rank, *values = root + rank * rank;
    bottom_hessian(bowl, bottom, hessian);
    if (!fitting_errors(ctx, laplace->fitting, hessian, size, errors, &count))
        return false;
    for (size_t j = 0; j < rank; j++) {
        for (size_t k = 0; k < count; k++)
            shared[j * m + k] = shifted_dot(errors + k * m, 0, hessian + (m + j) * size, m) / 2;
        for (size_t i = 0; i <= j; i++)
            information[j * rank + i] =
                hessian[(m + j) * size + m + i] / 2 - shifted_dot(shared + i * m, 0, shared + j * m, count);
    }
    if (rank > 0 && !decompose_symmetric(ctx, information, rank, rank, values, root))
        return false;
    for (size_t at = 0; at < rank * rank; at++)
        root[at] *= laplace->reach / sqrt(fmax(values[at / rank], 1e-12));
    return fitting_set_roots(ctx, laplace->fitting, root);
}

static bool finish(Context *ctx, const Laplace *laplace, const Bowl *bowl, const Bottom *bottom) {
    Model *model = laplace->fitting->model;
    const Response *response = &model->response;
    const double *u = bottom->outputs + bowl->size + 1;
    size_t size = laplace->effects->size;
    if (!fitting_finish(ctx, laplace->fitting, laplace->origin, on_basis(laplace, bottom->x), u, 1))
        return false;
    Wide loglik = {-(u[-1] + shifted_dot(u, 0, u, size)) / 2, 0};
    for (size_t row = 0; row < model->frame->count; row++) {
        Mean fitted = model->settings.link->invert(model->linear[row]);
        double y = response->y[row], weight = response_weight(response, row);
        model->fitted->numbers[row] = fitted.mean;
        model->residuals->numbers[row] =
            weight > 0 ? glm_residual(model->settings.family->support, y, fitted) : NAN;
        if (weight == 0)
            continue;
        model->pearson_squares += pow(model_case(model, row).pearson, 2);
        wide_accumulate(
            &loglik, model->settings.family->log_density(&(Observation){
                         y, weight, response->trials ? response->trials[row] : weight, fitted, INFINITY, 1}));
    }
    model->loglik = wide_value(loglik);
    model->scale = 1;
    return fitting_keep(ctx, laplace->fitting, u + size) && find_roots(ctx, laplace, bowl, bottom);
}

/* What separates without the random effects does so with them. */
static const Irls *fit_without_effects(Context *ctx, const Fitting *fitting) {
    Model *model = fitting->model;
    Irls *irls = irls_new(ctx, fitting->arena,
                          (GlmProblem){model->gradient, model->settings.family, model->settings.link,
                                       INFINITY, &model->response, model->frame->offset});
    bool *diverging = arena_make(model->arena, bool, model->count);
    model->diverging = diverging;
    return irls && irls_run(ctx, irls) && irls_find_separation(ctx, irls, &model->separated, diverging)
               ? irls
               : NULL;
}

static bool reserve(Context *ctx, Laplace *laplace) {
    const Model *model = laplace->fitting->model;
    Arena *arena = laplace->fitting->arena;
    double **by_row[] = {&laplace->fixed,      &laplace->linear,  &laplace->deviances, &laplace->scores,
                         &laplace->curvatures, &laplace->weights, &laplace->pulls};
    double **by_effect[] = {&laplace->u, &laplace->step, &laplace->b, &laplace->totals};
    for (size_t i = 0; i < G_N_ELEMENTS(by_row); i++)
        *by_row[i] = arena_array(ctx, arena, double, laplace->effects->rows);
    for (size_t i = 0; i < G_N_ELEMENTS(by_effect); i++)
        *by_effect[i] = arena_array(ctx, arena, double, laplace->effects->size);
    laplace->sums = arena_array(ctx, arena, double, tall_expanded_size(model->gradient));
    laplace->coefficients = arena_make(arena, double, model->count);
    laplace->more = arena_make(arena, double, model->rank);
    return !ctx->error.message;
}

static bool start(Context *ctx, Fitting *fitting, Laplace *laplace) {
    const Model *model = fitting->model;
    const Irls *irls = fit_without_effects(ctx, fitting);
    if (!irls || !fitting_start(ctx, fitting, model->response.y, irls->held))
        return false;
    *laplace = (Laplace){fitting, fitting->mixed->effects,
                         model->settings.link == link_named(model->settings.family->canonical_link),
                         irls->coefficients};
    for (size_t row = 0; row < model->frame->count; row++)
        laplace->reach += response_weight(&model->response, row);
    laplace->reach = sqrt(laplace->reach);
    mem_auto double *with_effects = mem_new0(ctx, double, laplace->effects->size * model->rank);
    double deviance;
    if (!with_effects || !fitting_cross(ctx, fitting, NULL, with_effects, NULL) || !reserve(ctx, laplace) ||
        !fitting_fixed_part(ctx, fitting, laplace->origin, laplace->more, laplace->coefficients,
                            laplace->fixed) ||
        !penalised_deviance(ctx, laplace, &deviance))
        return false;
    system_weigh(fitting->system, laplace->weights);
    system_thresholds(fitting->system, fitting->thresholds);
    for (size_t t = 0; t < laplace->effects->count; t++)
        fitting->thresholds[t] = fmin(fitting->thresholds[t], 1);
    return true;
}

/* Where no group has both a success and a failure, the true likelihood rises with the variance for ever. The
 * approximation has a maximum, which means nothing. */
static bool check_bounded(Context *ctx, Model *model, const EffectTerm *term) {
    enum { SUCCESS = 1, FAILURE = 2 };
    if (model->settings.family->support != SUPPORT_PROPORTION || !term->written->effects.intercept)
        return true;
    Grouping by = term->groups->by;
    mem_auto uint8_t *seen = mem_new0(ctx, uint8_t, by.count);
    for (size_t row = 0; seen && row < by.rows; row++) {
        double y = model->response.y[row];
        if (response_weight(&model->response, row) > 0 &&
            (seen[by.ids[row]] |= (y > 0 ? SUCCESS : 0) | (y < 1 ? FAILURE : 0)) == (SUCCESS | FAILURE))
            return true;
    }
    return seen &&
           refuse(ctx,
                  "`%s` never varies within a group of `%s`, so the variance between them has no finite "
                  "estimate; fit `glm` to one row for each group",
                  model->frame->response.name, term->written->group);
}

bool laplace_fit(Context *ctx, Fitting *fitting) {
    Laplace laplace;
    if (!start(ctx, fitting, &laplace))
        return false;
    Model *model = fitting->model;
    const Effects *effects = laplace.effects;
    EACH_TERM (term, effects)
        if (!check_bounded(ctx, model, term))
            return false;
    size_t size = effects->parameters + model->rank;
    Bowl bowl = {size,    size + 1 + effects->size + effects->group_squares, size, evaluate, find_units,
                 &laplace};
    double *x = arena_make(fitting->arena, double, size), sds[MOST_RANDOM_TERMS];
    for (size_t t = 0; t < effects->count; t++)
        sds[t] = 0.6;
    fitting_uncorrelated(fitting, sds, x);
    const Bottom *bottom = fitting_descend(ctx, fitting, &bowl, x);
    model->trouble = model->separated ? "Merge rare levels, or drop a term."
                                      : "Try fewer random effects, or merge rare levels.";
    return bottom && finish(ctx, &laplace, &bowl, bottom);
}
