/* Linear mixed models, by ML or REML. The coefficients and the scale are profiled out, and after one pass for
 * the cross-products no step of the search reads a row.
 *
 * W is the design on its orthonormal basis, and then the residuals of the fit without random effects, of
 * length 1. With U = A⁻¹ΛᵀZᵀW, all that is left of WᵀW is Q = WᵀW - (ΛᵀZᵀW)ᵀU. */
#include "model/mixed/fitting.h"
#include "model/satterthwaite.h"
#include "numeric/wide.h"

#include <float.h>
#include <string.h>

enum { MOST_RESCALINGS = 12 };

/* Beyond so many operations, an evaluation takes milliseconds. */
static const double COSTLY_FROM = 3e6;
static const double MOST_ROUNDING = 2e-4;

typedef struct {
    Fitting *fitting;
    size_t rank, size; /* of the design, and of a vector of effects */
    double df;         /* of the scale */
    double *with_effects, *own;
    double *scaled, *solved; /* ΛᵀZᵀW and U */
    double *left, *root;     /* Q, and the inverse of the Cholesky factor of its design's part */
    double *spare;
} Normal;

/* What an evaluation gives. */
typedef struct {
    double *gradient;
    double *precision; /* of the coefficients */
    double *log_determinant, *squares, *coefficients, *root, *u, *covariances;
} Outputs;

static Outputs outputs_at(const Normal *normal, double *at) {
    Outputs out = {at, at + normal->fitting->mixed->effects->parameters};
    out.log_determinant = out.precision + normal->rank * normal->rank;
    out.squares = out.log_determinant + 1;
    out.coefficients = out.squares + 1;
    out.root = out.coefficients + normal->rank;
    out.u = out.root + normal->rank * normal->rank;
    out.covariances = out.u + normal->size;
    return out;
}

static void eliminate_effects(const Normal *normal) {
    const System *system = normal->fitting->system;
    size_t size = normal->size, width = normal->rank + 1;
    for (size_t j = 0; j < width; j++)
        effects_scale(system->effects, system->lambda, TRANSPOSED, normal->with_effects + j * size,
                      normal->scaled + j * size);
    sparse_solve(system->factor, memcpy(normal->solved, normal->scaled, width * size * sizeof(double)),
                 width);
    linalg_multiply(normal->scaled, TRANSPOSED, normal->solved, PLAIN, width, size, width, normal->left);
    for (size_t at = 0; at < width * width; at++)
        normal->left[at] = normal->own[at] - normal->left[at];
}

/* Leaves in `root` an upper triangle T for which Q's inverse is T Tᵀ. Its last column is (-coefficients, 1)
 * over the root of the penalised sum of squares. False if rounding has left Q without one. */
static bool solve_design(const Normal *normal, Outputs out) {
    size_t rank = normal->rank, width = rank + 1;
    double *root = memcpy(normal->root, normal->left, width * width * sizeof *root);
    if (!linalg_cholesky(root, width))
        return false;
    double length = root[width * width - 1];
    *out.squares = length * length;
    linalg_invert_upper(root, width);
    for (size_t j = 0; j < rank; j++) {
        *out.log_determinant -=
            mixed_is_restricted(normal->fitting->model) ? 2 * log(root[j * (width + 1)]) : 0;
        out.coefficients[j] = -root[rank * width + j] * length;
        memset(root + j * (width + 1) + 1, 0, (rank - j) * sizeof *root);
        for (size_t i = 0; i < rank; i++) {
            out.root[j * rank + i] = root[j * width + i];
            out.precision[j * rank + i] = normal->left[j * width + i] * normal->df / *out.squares;
        }
    }
    return true;
}

/* For each column t of T, the form tᵀQ t has the derivative -2 e (U t)ᵀ, where e = ZᵀW t - SΛU t. Those of
 * the design make up REML's determinant, and the last is the sum of squares. */
static void add_slopes_of_design(const Normal *normal, Outputs out) {
    const System *system = normal->fitting->system;
    size_t size = normal->size, width = normal->rank + 1;
    size_t first = mixed_is_restricted(normal->fitting->model) ? 0 : normal->rank, count = width - first;
    double *us = normal->scaled, *es = normal->solved;
    linalg_multiply(normal->solved, PLAIN, normal->root + first * width, PLAIN, size, width, count, us);
    linalg_multiply(normal->with_effects, PLAIN, normal->root + first * width, PLAIN, size, width, count, es);
    for (size_t j = 0; j < count; j++) {
        effects_scale(system->effects, system->lambda, PLAIN, us + j * size, normal->spare);
        system_subtract_product(system, normal->spare, es + j * size);
        effects_add_outer(system->effects, j + 1 < count ? -2 : -2 * normal->df, es + j * size, us + j * size,
                          system->slopes);
    }
    for (size_t at = 0; at < size; at++)
        out.u[at] = us[(count - 1) * size + at] * sqrt(*out.squares);
}

static bool evaluate(Context *ctx, void *data, const double *theta, double *value, double *outputs) {
    const Normal *normal = data;
    System *system = normal->fitting->system;
    Outputs out = outputs_at(normal, outputs);
    *value = NAN;
    effects_unpack(system->effects, theta, system->lambda);
    if (!system_factorise(ctx, system, out.log_determinant))
        return false;
    if (isnan(*out.log_determinant))
        return true;
    eliminate_effects(normal);
    if (!solve_design(normal, out))
        return true;
    if (!system_invert(ctx, system))
        return false;
    add_slopes_of_design(normal, out);
    effects_pack(system->effects, system->slopes, out.gradient);
    fitting_copy_covariances(normal->fitting, out.covariances);
    *value = *out.log_determinant + normal->df * log(*out.squares);
    return true;
}

static void find_units(const void *data, const double *theta, double *units) {
    fitting_units(((const Normal *)data)->fitting, theta, units);
}

/* Scales each column of Λ by the root of its effects' sum of squares over their df (Schall 1991), which
 * crosses orders of magnitude in a step. Returns whether any moved far. */
static bool rescale(const Normal *normal, Outputs out, double *theta) {
    const Fitting *fitting = normal->fitting;
    const double *gradient = out.gradient, *threshold = fitting->thresholds;
    bool far = false;
    EACH_TERM (term, fitting->mixed->effects) {
        for (size_t j = 0, height = term->width; height > 0; j++, theta += height, gradient += height--) {
            double squares = 0;
            for (size_t at = term->start + j; at < effects_end(term); at += term->width)
                squares += out.u[at] * out.u[at] * normal->df / *out.squares;
            double ratio = sqrt(squares / (squares + shifted_dot(theta, 0, gradient, height) / 2));
            ratio = fmax(fmin(ratio, 100), 0.3 * *threshold / fabs(*theta));
            far |= fabs(log(ratio)) > 0.3;
            for (size_t i = 0; i < height; i++)
                theta[i] *= ratio;
        }
        threshold++;
    }
    return far;
}

static bool find_start(Context *ctx, Normal *normal, const Bowl *bowl, double *theta) {
    const Fitting *fitting = normal->fitting;
    const Effects *effects = fitting->mixed->effects;
    mem_auto double *outputs = mem_new(ctx, double, bowl->outputs + bowl->size);
    if (!outputs)
        return false;
    double *last = outputs + bowl->outputs, sds[MOST_RANDOM_TERMS], value;
    for (size_t t = 0; t < effects->count; t++)
        sds[t] = 3 * fitting->thresholds[t];
    fitting_uncorrelated(fitting, sds, theta);
    memcpy(last, theta, bowl->size * sizeof *theta);
    for (int steps = 0; steps < MOST_RESCALINGS; steps++) {
        if (!evaluate(ctx, normal, theta, &value, outputs))
            return false;
        if (isnan(value))
            break;
        memcpy(last, theta, bowl->size * sizeof *theta);
        if (!rescale(normal, outputs_at(normal, outputs), theta))
            return true;
    }
    memcpy(theta, last, bowl->size * sizeof *theta);
    return true;
}

/* A change dP in the precision changes the covariance by Tᵀ dP T, in the terms of its own root T. */
static bool find_df(Context *ctx, const Normal *normal, const Bowl *bowl, const Bottom *bottom) {
    Model *model = normal->fitting->model;
    size_t m = bowl->size, rank = normal->rank, square = rank * rank;
    Outputs out = outputs_at(normal, bottom->outputs);
    Satterthwaite *df = arena_make(model->arena, Satterthwaite, 1);
    double *changes = arena_array(ctx, model->arena, double, m *square);
    mem_auto double *hessian = changes ? mem_new(ctx, double, 2 * m * m + bowl->followed + square) : NULL;
    if (!hessian)
        return false;
    double *errors = hessian + m * m, *change = errors + m * m, *half = change + bowl->followed;
    *df = (Satterthwaite){normal->df, changes, .design_root = normal->fitting->plain->root};
    bottom_hessian(bowl, bottom, hessian);
    if (!fitting_errors(ctx, normal->fitting, hessian, m, errors, &df->count))
        return false;
    for (size_t k = 0; k < df->count; k++) {
        linalg_multiply(bottom->slopes, PLAIN, errors + k * m, PLAIN, bowl->followed, m, 1, change);
        for (size_t at = 0; at < square; at++)
            change[m + at] *= *out.squares / normal->df;
        linalg_multiply(change + m, PLAIN, out.root, PLAIN, rank, rank, rank, half);
        linalg_multiply(out.root, TRANSPOSED, half, PLAIN, rank, rank, rank, changes + k * square);
    }
    model->satterthwaite = df;
    return true;
}

/* The sum of squares is taken again from the rows, as that in Q has lost digits where the groups differ
 * greatly. */
static bool finish(Context *ctx, const Normal *normal, Outputs out) {
    const Fitting *fitting = normal->fitting;
    Model *model = fitting->model;
    double unit = fitting->plain->residual_norm, log_determinant = *out.log_determinant;
    for (size_t j = 0; j < normal->rank; j++)
        out.coefficients[j] *= unit;
    if (!fitting_finish(ctx, fitting, fitting->plain->coefficients, out.coefficients, out.u, unit))
        return false;
    Wide squares = {0, 0};
    for (size_t row = 0; row < model->n; row++) {
        double residual = model->residuals->numbers[row] = model->response.y[row] - model->linear[row];
        wide_accumulate(&squares,
                        response_weight(&model->response, row) * (residual / unit) * (residual / unit));
    }
    model->pearson_squares = wide_value(squares) * unit * unit;
    double norm = unit * sqrt(wide_value(squares) + shifted_dot(out.u, 0, out.u, normal->size));
    model->scale = norm / sqrt(normal->df);
    for (size_t j = 0; mixed_is_restricted(model) && j < model->count; j++)
        log_determinant -=
            model->aliased[j] ? 0 : 2 * log(fabs(fitting->plain->root[j * (model->count + 1)]));
    double n = (double)model->n, density = log(model->scale) + (1 + log(2 * G_PI)) / 2;
    /* least_squares_loglik brings in the weights, and counts that density n times. */
    model->loglik = least_squares_loglik(model, model->scale * sqrt(n)) + (n - normal->df) * density -
                    log_determinant / 2;
    return fitting_set_roots(ctx, fitting, out.root) && fitting_keep(ctx, fitting, out.covariances);
}

static bool start(Context *ctx, Fitting *fitting, Normal *normal) {
    Model *model = fitting->model;
    const double *response = model_response_less_offset(ctx, model->arena, model);
    if (!response || !fitting_start(ctx, fitting, response, NULL))
        return false;
    if (fitting->plain->perfect_fit || model->rank == model->n)
        return refuse(
            ctx,
            "the fixed terms alone fit `%s` exactly, so no variation is left for the groups; use fewer "
            "terms, or check the response",
            model->frame->response.name);
    const Effects *effects = fitting->mixed->effects;
    size_t width = model->rank + 1, tall = effects->size * width, square = width * width;
    double *space = arena_array(ctx, fitting->arena, double, 3 * (tall + square) + effects->size);
    if (!space)
        return false;
    double *squares = space + 3 * tall;
    *normal = (Normal){fitting,
                       model->rank,
                       effects->size,
                       (double)(model->n - (mixed_is_restricted(model) ? model->rank : 0)),
                       .with_effects = space,
                       .scaled = space + tall,
                       .solved = space + 2 * tall,
                       .own = squares,
                       .left = squares + square,
                       .root = squares + 2 * square,
                       .spare = squares + 3 * square};
    for (size_t row = 0; row < model->n; row++)
        model->residuals->numbers[row] /= fitting->plain->residual_norm;
    if (!fitting_cross(ctx, fitting, model->residuals->numbers, normal->with_effects, normal->own))
        return false;
    linalg_mirror(normal->own, width);
    return true;
}

/* Q is a difference, which is the smaller the more the groups differ. */
static double rounding_at(const Fitting *fitting, const double *theta) {
    const Effects *effects = fitting->mixed->effects;
    double ratio = 1;
    for (size_t t = 0; t < effects->count; t++) {
        size_t count = effects->terms[t].width * (effects->terms[t].width + 1) / 2;
        ratio = fmax(ratio, linalg_norm(theta, count, 1) / fitting->thresholds[t]);
        theta += count;
    }
    return DBL_EPSILON * ratio * ratio;
}

bool normal_fit(Context *ctx, Fitting *fitting) {
    Normal normal;
    if (!start(ctx, fitting, &normal))
        return false;
    const Effects *effects = fitting->mixed->effects;
    size_t square = normal.rank * normal.rank, followed = effects->parameters + square;
    double work = sparse_operations(fitting->system->factor) + (double)normal.size * (100 + (double)square);
    Bowl bowl = {effects->parameters,
                 followed + 2 + normal.rank + square + normal.size + effects->group_squares,
                 followed,
                 evaluate,
                 find_units,
                 &normal,
                 work > COSTLY_FROM};
    double *theta = arena_make(fitting->arena, double, bowl.size);
    if (!find_start(ctx, &normal, &bowl, theta))
        return false;
    bowl.rounding = rounding_at(fitting, theta);
    const Bottom *bottom = fitting_descend(ctx, fitting, &bowl, theta);
    fitting->model->converged &= bottom && rounding_at(fitting, bottom->x) < MOST_ROUNDING;
    fitting->model->trouble =
        "The response may hardly vary within the groups; if it does, try fewer random effects.";
    return bottom && find_df(ctx, &normal, &bowl, bottom) &&
           finish(ctx, &normal, outputs_at(&normal, bottom->outputs));
}
