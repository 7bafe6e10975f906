#include "model/distance/climb.h"

#include "base/simd.h"
#include "model/distance/jacobian.h"
#include "model/negbin.h"
#include "numeric/linalg.h"

#include <string.h>

/* Damping is a share of each parameter's information. */
static const double FIRST_DAMPING = 1e-7, LEAST_DAMPING = 1e-14, SLIGHT_DAMPING = 1e-4, MOST_DAMPING = 1e12;

/* How many times a typical coordinate's information resists an idle move. */
static const double STIFFNESS = 1e3;

VECTORISED static double respond(const void *data, const TallBlock *block, double *weights,
                                 double *residuals) {
    const Climber *climber = data;
    double deviance = climber->working.compute(climber->working.data, block, weights, residuals);
    for (size_t i = 0; i < block->count; i++) {
        climber->weights[block->start + i] = weights[i];
        climber->scores[block->start + i] = weights[i] * residuals[i];
    }
    return deviance;
}

Climber *climber_new(Context *ctx, Arena *arena, const Likelihood *likelihood,
                     const DistanceEstimate *shape) {
    Climber *climber = arena_make(arena, Climber, 1);
    climber->likelihood = likelihood;
    if (!(climber->estimate = estimate_new(ctx, arena, likelihood, shape, NULL)))
        return NULL;
    GlmProblem problem = {jacobian_new(arena, likelihood, climber->estimate),
                          likelihood->family,
                          likelihood->link,
                          shape->theta,
                          &likelihood->response,
                          likelihood->design->frame->offset};
    size_t size = shape->size, moves = 0;
    for (size_t t = 0; t < likelihood->term_count; t++)
        moves = MAX(moves, points_idle_count(&shape->terms[t]) * points_size(&shape->terms[t]));
    double *space = arena_array(ctx, arena, double, (3 * size + 4) * size + 2 * likelihood->rows + moves);
    if (!space || !(climber->irls = irls_new(ctx, arena, problem)))
        return NULL;
    double **matrices[] = {&climber->information, &climber->curved, &climber->system};
    double **vectors[] = {&climber->gradient, &climber->ridge, &climber->step, &climber->previous};
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++, space += size * size)
        *matrices[i] = space;
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++, space += size)
        *vectors[i] = space;
    climber->weights = space;
    climber->scores = space + likelihood->rows;
    climber->moves = space + 2 * likelihood->rows;
    Responses *responses = &climber->irls->lsq->responses;
    climber->working = *responses;
    responses->compute = respond;
    responses->data = climber;
    return climber;
}

bool climber_look(Context *ctx, Climber *climber) {
    Irls *irls = climber->irls;
    irls->problem.theta = climber->estimate->theta;
    jacobian_coefficients(climber->likelihood, climber->estimate, irls->coefficients);
    tall_expand(irls->problem.matrix, irls->coefficients, irls->expanded);
    bool ok = lsq_accumulate(ctx, irls->lsq);
    double deviance = irls->lsq->products.objective;
    climber->estimate->deviance = isnan(deviance) ? INFINITY : deviance;
    return ok;
}

VECTORISED static void add_outer_product(const double *restrict move, size_t count, double weight,
                                         double *restrict upper, size_t stride) {
    size_t first = 0;
    while (first < count && move[first] == 0)
        first++;
    for (size_t j = first; j < count; j++)
        for (size_t i = first; move[j] != 0 && i <= j; i++)
            upper[j * stride + i] += weight * move[j] * move[i];
}

/* The information is singular along the idle moves, so steps are kept from taking those. */
static void resist_idle_moves(Climber *climber, const Points *points) {
    size_t size = climber->estimate->size, count = points_size(points);
    size_t first = (size_t)(points->at - climber->estimate->parameters);
    double typical = 0;
    for (size_t j = first; j < first + count; j++)
        typical += climber->ridge[j] / (double)count;
    for (size_t j = first; j < first + count; j++)
        climber->ridge[j] += typical > 0 ? 1e-3 * typical : 1;
    points_idle_moves(points, climber->moves);
    for (size_t m = 0; m < points_idle_count(points); m++) {
        const double *move = climber->moves + m * count;
        double squares = shifted_dot(move, 0, move, count);
        if (squares > 0)
            add_outer_product(move, count, STIFFNESS * typical / squares,
                              climber->information + first * (size + 1), size);
    }
    if (climber->estimate->centred) {
        Points slopes = *points;
        slopes.at = climber->gradient + first;
        points_centre(&slopes);
    }
}

/* The second derivative of a row's inner products is 1 between two of its points on one dimension. */
static void add_curvature(Climber *climber, const Points *points) {
    size_t size = climber->estimate->size, first = (size_t)(points->at - climber->estimate->parameters);
    for (size_t dim = 0; dim < points->dims; dim++)
        for (size_t b = 1; b < points->sets; b++)
            for (size_t a = 0; a < b; a++) {
                double *block = climber->curved + (first + points_index(points, b, dim)) * size + first +
                                points_index(points, a, dim);
                const int32_t *down = points_codes(points, a), *across = points_codes(points, b);
                for (size_t row = 0; row < climber->likelihood->rows; row++)
                    block[(size_t)across[row] * size + (size_t)down[row]] -= climber->scores[row];
            }
}

/* Takes the equations for a step from the cross-products of the last look. */
static void take_equations(Climber *climber) {
    DistanceEstimate *estimate = climber->estimate;
    const CrossProducts *products = &climber->irls->lsq->products;
    size_t size = estimate->size;
    double magnitude = 0;
    for (size_t j = 0; j < size; j++) {
        double *column = memcpy(climber->information + j * size, products->high + j * products->size,
                                (j + 1) * sizeof(double));
        climber->gradient[j] = estimate->held[j] ? 0 : products->high[size * products->size + j];
        climber->ridge[j] = column[j];
        magnitude += fabs(estimate->parameters[j]) *
                     (sqrt(column[j]) + fabs(products->shifts[j]) * sqrt(products->high[0]));
        if (estimate->held[j] || (column[j] == 0 && j < climber->likelihood->design->matrix.columns)) {
            memset(column, 0, j * sizeof *column);
            column[j] = 1;
        }
    }
    climber->noise = pow(1e-15 * magnitude, 2);
    estimate->rounding = 1e-13 * fabs(estimate->deviance) +
                         100 * sqrt(climber->noise) * sqrt(fabs(estimate->deviance) + climber->noise);
    for (size_t i = 0; i < size; i++)
        for (size_t j = i + 1; estimate->held[i] && j < size; j++)
            climber->information[j * size + i] = 0;
    for (size_t t = 0; t < climber->likelihood->term_count; t++)
        resist_idle_moves(climber, &estimate->terms[t]);
    memcpy(climber->curved, climber->information, size * size * sizeof(double));
    for (size_t t = 0; t < climber->likelihood->term_count; t++)
        add_curvature(climber, &estimate->terms[t]);
}

static bool solve(Climber *climber, const double *matrix, double damping) {
    size_t size = climber->estimate->size;
    memcpy(climber->system, matrix, size * size * sizeof *matrix);
    for (size_t j = 0; j < size; j++)
        climber->system[j * (size + 1)] += damping * climber->ridge[j];
    memcpy(climber->step, climber->gradient, size * sizeof(double));
    return linalg_solve_positive(climber->system, climber->step, size);
}

/* The fall in deviance that the step promises; NaN if there is no step. Away from a maximum the curvature may
 * be of the wrong sign, and then it is left out, as Gauss did. */
static double find_step(Climber *climber, double damping) {
    if (!solve(climber, climber->curved, damping) && !solve(climber, climber->information, damping))
        return NAN;
    double promised = 0;
    for (size_t j = 0; j < climber->estimate->size; j++)
        promised +=
            climber->step[j] * (climber->gradient[j] + damping * climber->ridge[j] * climber->step[j]);
    return promised;
}

static void keep_centred(const Climber *climber) {
    for (size_t t = 0; climber->estimate->centred && t < climber->likelihood->term_count; t++)
        points_centre(&climber->estimate->terms[t]);
}

/* The cross-products are of columns less their shifts, which the intercept takes up. */
static void move(Climber *climber) {
    DistanceEstimate *estimate = climber->estimate;
    memcpy(climber->previous, estimate->parameters, estimate->size * sizeof(double));
    for (size_t j = 0; j < estimate->size; j++) {
        estimate->parameters[j] += climber->step[j];
        estimate->parameters[0] -= climber->irls->lsq->products.shifts[j] * climber->step[j];
    }
    keep_centred(climber);
}

/* Shrinks a start's coordinates until every mean is one that the family allows. */
static bool find_footing(Context *ctx, Climber *climber) {
    enum { MOST_SHRINKINGS = 20 };
    DistanceEstimate *estimate = climber->estimate;
    keep_centred(climber);
    for (int tries = 0; climber_look(ctx, climber); tries++) {
        if (isfinite(estimate->deviance) || tries == MOST_SHRINKINGS)
            return true;
        for (size_t j = climber->likelihood->design->matrix.columns; j < estimate->size; j++)
            estimate->parameters[j] /= 2;
    }
    return false;
}

/* By the share of its promise that a step kept. */
static double next_damping(double damping, double kept) {
    if (!(kept > 0))
        return MAX(8 * damping, 100 * SLIGHT_DAMPING * MIN(1, 1e6 * damping));
    return MAX(damping * (kept > 0.9 ? 0.1 : kept > 0.5 ? 0.4 : kept > 0.2 ? 1 : 3), LEAST_DAMPING);
}

bool climber_run(Context *ctx, Climber *climber, Goal goal) {
    DistanceEstimate *estimate = climber->estimate;
    estimate->converged = false;
    if (!find_footing(ctx, climber))
        return false;
    double damping = FIRST_DAMPING;
    bool moved = true, astray = false;
    for (int steps = 0; steps < goal.most_steps && damping < MOST_DAMPING; steps++) {
        double deviance = estimate->deviance;
        if (isinf(deviance) || deviance < goal.enough)
            break;
        if (moved)
            take_equations(climber);
        double promised = find_step(climber, damping);
        estimate->converged =
            promised <= goal.tolerance * estimate->unit + climber->noise && damping <= SLIGHT_DAMPING;
        if (estimate->converged)
            break;
        double kept = NAN;
        if (!isnan(promised)) {
            move(climber);
            if (!climber_look(ctx, climber))
                return false;
            kept = (deviance - estimate->deviance + estimate->rounding) / promised;
            if ((astray = !(kept > 0))) {
                memcpy(estimate->parameters, climber->previous, estimate->size * sizeof(double));
                estimate->deviance = deviance;
            }
        }
        moved = kept > 0;
        damping = next_damping(damping, kept);
    }
    return !astray || climber_look(ctx, climber);
}

bool climber_predictor(Context *ctx, const Climber *climber, double *linear) {
    const GlmProblem *problem = &climber->irls->problem;
    jacobian_coefficients(climber->likelihood, climber->estimate, climber->irls->coefficients);
    if (!tall_apply(ctx, problem->matrix, climber->irls->coefficients, linear))
        return false;
    for (size_t row = 0; problem->offset && row < climber->likelihood->rows; row++)
        linear[row] += problem->offset[row];
    return true;
}

/* Theta at the present means is that of a model with those for its offset, and nothing else to fit. */
static bool estimate_theta(Context *ctx, Climber *climber) {
    g_autoptr(Arena) arena = arena_new();
    size_t rows = climber->likelihood->rows;
    double *linear = arena_array(ctx, arena, double, rows);
    if (!linear || !climber_predictor(ctx, climber, linear))
        return false;
    GlmProblem problem = climber->irls->problem;
    problem.matrix = tall_of_columns(arena, (const double *[]){NULL}, 1, rows);
    problem.offset = linear;
    Irls *irls = irls_new(ctx, arena, problem);
    if (!irls)
        return false;
    irls->held[0] = irls->warm = true;
    bool ok = negbin_run(ctx, irls);
    climber->estimate->theta = irls->problem.theta;
    return ok;
}

bool climber_run_with_theta(Context *ctx, Climber *climber, Goal goal) {
    enum { MOST_ROUNDS = 100 };
    DistanceEstimate *estimate = climber->estimate;
    bool settled = !climber->likelihood->family->has_theta;
    for (int round = 0; climber_run(ctx, climber, goal); round++) {
        if (settled || round == MOST_ROUNDS || isinf(estimate->deviance))
            return true;
        double before = estimate->theta;
        if (!estimate_theta(ctx, climber))
            return false;
        settled = estimate->theta == before || fabs(log(estimate->theta / before)) < sqrt(goal.tolerance);
    }
    return false;
}

double climber_pearson(const Climber *climber) {
    double squares = 0;
    for (size_t row = 0; row < climber->likelihood->rows; row++)
        if (climber->weights[row] > 0)
            squares += climber->scores[row] * (climber->scores[row] / climber->weights[row]);
    return squares;
}

double climb_step_work(const Likelihood *likelihood, const DistanceEstimate *shape) {
    double size = (double)shape->size, entries = (double)likelihood->design->matrix.slot_count + 2;
    for (size_t t = 0; t < likelihood->term_count; t++)
        entries += (double)(shape->terms[t].sets * shape->terms[t].dims);
    entries += (double)likelihood->design->matrix.dense_count;
    return 2e3 + (double)likelihood->rows * (10 + entries * entries) + size * size * (3 + size / 60);
}
