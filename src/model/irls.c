#include "model/irls.h"

#include "base/simd.h"
#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <string.h>

enum { MOST_ITERATIONS = 200, MOST_HALVINGS = 60, ROW_WORK_NS = 5 };

double response_mean(const Response *response, size_t rows) {
    double ones[TALL_BLOCK];
    for (size_t i = 0; i < MIN(rows, TALL_BLOCK); i++)
        ones[i] = 1;
    Wide total = {0, 0}, weight = {0, 0};
    for (size_t start = 0; start < rows; start += TALL_BLOCK) {
        const double *weights = response->weights ? response->weights + start : ones;
        wide_accumulate(&total, shifted_dot(response->y + start, 0, weights, MIN(rows - start, TALL_BLOCK)));
        wide_accumulate(&weight, shifted_dot(ones, 0, weights, MIN(rows - start, TALL_BLOCK)));
    }
    return wide_value(total) / wide_value(weight);
}

VECTORISED GlmBlock glm_block(const GlmProblem *problem, const TallBlock *block, const double *expanded) {
    double *space = block->scratch;
    size_t stride = block->stride, count = block->count;
    GlmBlock rows = {problem->response->y + block->start,
                     space,
                     space + stride,
                     {space + 2 * stride, space + 3 * stride, space + 4 * stride, count},
                     space + 5 * stride,
                     space + 6 * stride};
    for (size_t i = 0; !problem->response->weights && i < count; i++)
        space[i] = 1;
    if (problem->response->weights)
        rows.prior = problem->response->weights + block->start;
    tall_multiply(problem->matrix, block, expanded, NULL, rows.linear);
    for (size_t i = 0; problem->offset && i < count; i++)
        rows.linear[i] += problem->offset[block->start + i];
    return rows;
}

double glm_block_deviance(const GlmProblem *problem, GlmBlock rows) {
    problem->family->weigh_all(rows.y, rows.fitted, problem->theta, rows.variances, rows.deviances);
    return shifted_dot(rows.deviances, 0, rows.prior, rows.fitted.count);
}

/* The linear predictor that a cold start takes its first step from. */
VECTORISED static const double *starting_linear(const Irls *irls, const TallBlock *block, GlmBlock rows,
                                                double *space) {
    if (irls->start_linear)
        return irls->start_linear + block->start;
    Support support = irls->problem.family->support;
    for (size_t i = 0; i < rows.fitted.count; i++)
        space[i] = family_start(support, rows.y[i], rows.prior[i]);
    irls->problem.link->of_all(space, rows.fitted.count, space);
    return space;
}

/* Firth's adjustment is the leverage times half the relative change in the link's slope (Kosmidis and Firth
 * 2009). A central difference of the slope's logarithm is right to ten digits. */
static void add_firth_adjustment(const Irls *irls, const TallBlock *block, GlmBlock rows, double *residuals) {
    const GlmProblem *problem = &irls->problem;
    const double *linear = rows.linear;
    double *variances = rows.variances;
    tall_row_squares(problem->matrix, block, irls->expanded_root, problem->matrix->columns, variances);
    for (size_t i = 0; i < block->count; i++) {
        double step = 1e-5 * (problem->link->for_proportions || linear[i] == 0 ? 1 : MIN(fabs(linear[i]), 1));
        double bend = log(problem->link->invert(linear[i] + step).slope /
                          problem->link->invert(linear[i] - step).slope) /
                      (2 * step);
        residuals[i] += variances[i] * bend / 2;
    }
}

/* The working weights and residuals, and the deviance. A row that the link cannot take, as on a cold start
 * from the log of a negative response, gets no weight. */
VECTORISED static double respond(const void *data, const TallBlock *block, double *weights,
                                 double *residuals) {
    const Irls *irls = data;
    const GlmProblem *problem = &irls->problem;
    GlmBlock rows = glm_block(problem, block, irls->expanded);
    const double *at = irls->cold ? starting_linear(irls, block, rows, residuals) : rows.linear;
    problem->link->invert_all(at, rows.fitted);
    double deviance = glm_block_deviance(problem, rows);
    Support support = problem->family->support;
#pragma GCC ivdep
    for (size_t i = 0; i < rows.fitted.count; i++) {
        Mean fitted = {rows.fitted.mean[i], rows.fitted.rest[i], rows.fitted.slope[i]};
        double weight = rows.prior[i] * fitted.slope * (fitted.slope / rows.variances[i]);
        double residual = glm_residual(support, rows.y[i], fitted) / fitted.slope + (at[i] - rows.linear[i]);
        bool usable = weight + fabs(residual) < INFINITY;
        weights[i] = usable ? weight : 0;
        residuals[i] = usable ? residual : 0;
    }
    if (irls->expanded_root)
        add_firth_adjustment(irls, block, rows, residuals);
    return deviance;
}

Irls *irls_new(Context *ctx, Arena *arena, GlmProblem problem) {
    size_t p = problem.matrix->columns;
    Irls *irls = arena_make(arena, Irls, 1);
    double *space = arena_array(ctx, arena, double, 3 * p + tall_expanded_size(problem.matrix));
    if (!space || !(irls->lsq = lsq_new(ctx, arena, problem.matrix)))
        return NULL;
    irls->problem = problem;
    irls->coefficients = space;
    irls->previous = space + p;
    irls->step = space + 2 * p;
    irls->expanded = space + 3 * p;
    irls->lsq->left_out = irls->held = arena_make(arena, bool, p);
    irls->lsq->rough_residuals = true;
    irls->lsq->ridge = problem.ridge;
    irls->lsq->ridge_from = irls->coefficients;
    irls->lsq->responses = (Responses){
        .compute = respond, .data = irls, .scratch_arrays = GLM_BLOCK_ARRAYS, .row_work = ROW_WORK_NS};
    return irls;
}

bool irls_evaluate(Context *ctx, Irls *irls) {
    tall_expand(irls->problem.matrix, irls->coefficients, irls->expanded);
    if (!lsq_accumulate(ctx, irls->lsq))
        return false;
    irls->deviance = irls->lsq->products.objective + lsq_ridge_cost(irls->lsq);
    if (!irls->problem.firth || irls->cold || !isfinite(irls->deviance))
        return true;
    const TallMatrix *matrix = irls->problem.matrix;
    mem_auto double *root =
        lsq_factorise(ctx, irls->lsq) ? tall_expand_all(ctx, matrix, irls->lsq->root, matrix->columns) : NULL;
    irls->expanded_root = root;
    bool ok = root && lsq_accumulate(ctx, irls->lsq) && lsq_factorise(ctx, irls->lsq);
    irls->expanded_root = NULL;
    return ok;
}

/* The first solution also settles which columns are aliased. */
static bool step_from_linear(Context *ctx, Irls *irls) {
    size_t p = irls->problem.matrix->columns;
    for (size_t j = 0; j < p; j++)
        irls->coefficients[j] = irls->held[j] ? irls->coefficients[j] : 0;
    irls->cold = true;
    bool ok = irls_evaluate(ctx, irls) && lsq_factorise(ctx, irls->lsq);
    irls->cold = false;
    for (size_t j = 0; ok && j < p; j++) {
        irls->coefficients[j] += irls->lsq->coefficients[j];
        irls->lsq->safe_road &= irls->held[j] || !irls->lsq->aliased[j];
        irls->held[j] = irls->lsq->aliased[j];
    }
    return ok && irls_evaluate(ctx, irls);
}

/* The coefficients that come nearest to giving every row the mean response. */
static bool start_from_mean(Context *ctx, Irls *irls) {
    const GlmProblem *problem = &irls->problem;
    size_t rows = problem->matrix->rows, p = problem->matrix->columns;
    g_autoptr(Arena) arena = arena_new();
    LeastSquares *lsq = lsq_new(ctx, arena, problem->matrix);
    double *target = lsq ? arena_array(ctx, arena, double, rows) : NULL;
    for (size_t j = 0; j < p; j++)
        irls->coefficients[j] = irls->held[j] ? irls->coefficients[j] : 0;
    if (!target || !tall_apply(ctx, problem->matrix, irls->coefficients, target))
        return false;
    double level = problem->link->of(
        family_start(problem->family->support, response_mean(problem->response, rows), (double)rows));
    for (size_t row = 0; row < rows; row++)
        target[row] =
            (isfinite(level) ? level : 0) - target[row] - (problem->offset ? problem->offset[row] : 0);
    lsq->responses.response = target;
    lsq->left_out = irls->held;
    lsq->rough_residuals = true;
    if (!lsq_solve(ctx, lsq))
        return false;
    for (size_t j = 0; j < p; j++)
        irls->coefficients[j] += lsq->coefficients[j];
    return irls_evaluate(ctx, irls);
}

static bool find_start(Context *ctx, Irls *irls) {
    irls->deviance = NAN;
    return (!irls->warm || irls_evaluate(ctx, irls)) &&
           (isfinite(irls->deviance) || step_from_linear(ctx, irls)) &&
           (isfinite(irls->deviance) || start_from_mean(ctx, irls));
}

double irls_noise_floor(const Irls *irls, const LeastSquares *lsq) {
    double size = 0;
    for (size_t j = 0; j < irls->problem.matrix->columns; j++)
        size += fabs(irls->coefficients[j]) * lsq_column_norm(lsq, j);
    return 1e-30 * size * size;
}

void irls_move(Irls *irls, double length) {
    for (size_t j = 0; j < irls->problem.matrix->columns; j++)
        irls->coefficients[j] = irls->previous[j] + length * irls->step[j];
}

/* Halves the step until the means are possible and the deviance has not risen. `*length` is 0 if none will
 * do. */
static bool take_step(Context *ctx, Irls *irls, double allowed, double *length) {
    irls->at_edge = false;
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++, *length /= 2) {
        if (halvings == MOST_HALVINGS)
            *length = 0;
        irls_move(irls, *length);
        if (!irls_evaluate(ctx, irls))
            return false;
        if (irls->deviance <= allowed || *length == 0)
            break;
        irls->at_edge |= isnan(irls->deviance);
    }
    return true;
}

/* Under a link that is not canonical, scoring may overshoot time after time. The slope at the end of one step
 * says by how much, and the next is shortened to match. */
static double next_length(const Irls *irls, double length, double promised) {
    double slope = lsq_slope(irls->lsq, irls->step) / promised;
    double best = length / (1 - slope);
    return slope < 1 && best < 0.8 && !irls->at_edge ? MAX(best, 0.1) : 1;
}

bool irls_run(Context *ctx, Irls *irls) {
    const GlmProblem *problem = &irls->problem;
    size_t p = problem->matrix->columns;
    irls->converged = irls->at_edge = false;
    if (!find_start(ctx, irls))
        return false;
    irls->warm = true;
    double first = irls->deviance, length = 1;
    for (irls->iterations = 1; isfinite(irls->deviance); irls->iterations++) {
        if (!problem->firth && !lsq_factorise(ctx, irls->lsq))
            return false;
        double promised = pow(linalg_norm(irls->lsq->effects, p, 1), 2),
               noise = irls_noise_floor(irls, irls->lsq);
        double scale = MAX(irls->deviance, 1e-4 * first) / (double)problem->matrix->rows;
        if (problem->family->fixed_scale)
            scale = MIN(first, 1);
        memcpy(irls->previous, irls->coefficients, p * sizeof(double));
        memcpy(irls->step, irls->lsq->coefficients, p * sizeof(double));
        irls->converged = promised <= (irls->deviance_only ? 1e-10 : 1e-15) * scale + noise;
        if (irls->converged && !irls->at_edge) {
            irls_move(irls, 1);
            irls->deviance = MAX(irls->deviance - promised, 0);
        }
        if (irls->converged || irls->iterations == MOST_ITERATIONS || length == 0)
            break;
        /* Firth's estimates do not minimise the deviance, but lie within a few units of it for each
         * coefficient. */
        double slack =
            problem->firth ? 4.0 * (double)p : 1e-11 * irls->deviance + 1e3 * sqrt(noise * irls->deviance);
        if (!take_step(ctx, irls, irls->deviance + slack, &length))
            return false;
        length = length == 0 ? 0 : next_length(irls, length, promised);
    }
    irls->rank = 0;
    for (size_t j = 0; j < p; j++)
        irls->rank += !irls->held[j];
    return true;
}

/* A step this long in a row's linear predictor is not convergence. */
static const double LONG_STEP = 0.005;

/* Scoring settles the finite coefficients slowly, so that their last step can hide that of the others.
 * Whether a maximum exists is the same under the canonical form, where scoring is Newton's method. */
static bool separates_canonically(Context *ctx, GlmProblem problem, bool *separated, bool *diverging) {
    GlmProblem canonical = problem;
    canonical.theta = INFINITY;
    canonical.link = problem.link->for_proportions ? link_named("logit") : problem.link;
    if (canonical.link == problem.link && isinf(problem.theta))
        return true;
    g_autoptr(Arena) arena = arena_new();
    Irls *irls = irls_new(ctx, arena, canonical);
    return irls && irls_run(ctx, irls) && irls_find_separation(ctx, irls, separated, diverging);
}

bool irls_find_separation(Context *ctx, const Irls *irls, bool *separated, bool *diverging) {
    const GlmProblem *problem = &irls->problem;
    size_t rows = problem->matrix->rows, p = problem->matrix->columns;
    *separated = false;
    bool bounded =
        problem->family->support == SUPPORT_PROPORTION || problem->family->support == SUPPORT_COUNT;
    if (!bounded || problem->firth || irls->iterations < 10)
        return true;
    mem_auto double *moves = mem_new(ctx, double, 2 * rows);
    double *linear = moves ? moves + rows : NULL;
    if (!moves || !tall_apply(ctx, problem->matrix, irls->step, moves) ||
        !tall_apply(ctx, problem->matrix, irls->previous, linear))
        return false;
    double all = 0, far = 0;
    for (size_t row = 0; row < rows; row++) {
        Mean fitted = problem->link->invert(linear[row] + (problem->offset ? problem->offset[row] : 0));
        double y = problem->response->y[row];
        double share = response_weight(problem->response, row) * pow(fitted.slope * moves[row], 2) /
                       problem->family->variance(fitted, problem->theta);
        bool extreme = y == 0
                           ? fitted.mean < 1e-6
                           : y == 1 && problem->family->support == SUPPORT_PROPORTION && fitted.rest < 1e-6;
        all += share;
        far += extreme && fabs(moves[row]) > LONG_STEP ? share : 0;
    }
    *separated = far > all / 2;
    if (far > 0 && !*separated)
        return separates_canonically(ctx, *problem, separated, diverging);
    /* A coefficient diverges if its step is a fair part of its standard error, as the whole step is. */
    for (size_t j = 0; *separated && j < p; j++)
        diverging[j] = !irls->held[j] &&
                       (irls->lsq->aliased[j] ||
                        fabs(irls->step[j]) > 1e-4 * sqrt(all) * linalg_norm(irls->lsq->root + j, p, p));
    return true;
}
