#include "numeric/marquardt.h"

#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* How long the step to the minimum may be, in standard errors: to stop at once, and if no step helps. */
static const double CLOSE = 1e-10, CLOSE_ENOUGH = 1e-4;

typedef struct {
    Marquardt *problem;
    size_t count;
    LeastSquares *damped;
    double *diagonal, *diagonal_low; /* of the cross-products before damping */
    double *scales;                  /* the greatest length so far of each column */
    double *trial, *spare;
    double promised; /* the length of the residuals that an undamped step would remove */
    double noise;    /* rounding error in the length of the residuals */
    double radius, damping;
    bool moved_on; /* the solver is at a trial point, not at the parameters */
} Search;

/* `*norm` is infinite at a point that cannot be evaluated. */
static bool visit(Context *ctx, Search *search, const double *parameters, double *norm) {
    Marquardt *problem = search->problem;
    bool finite;
    search->moved_on = true;
    if (!problem->evaluate(ctx, problem->data, parameters, &finite) ||
        (finite && !lsq_solve(ctx, problem->lsq)))
        return false;
    *norm = finite ? lsq_column_norm(problem->lsq, search->count) : INFINITY;
    return true;
}

static double promise_at_trial(const Search *search) {
    return linalg_norm(search->problem->lsq->effects, search->count, 1);
}

static void accept_trial(Search *search, double norm) {
    Marquardt *problem = search->problem;
    const CrossProducts *from = &problem->lsq->products;
    CrossProducts *to = &search->damped->products;
    size_t size = from->size;
    memcpy(problem->parameters, search->trial, search->count * sizeof(double));
    memcpy(to->units, from->units, size * sizeof(double));
    for (size_t at = 0; at < size * size; at++) {
        to->high[at] = from->high[at];
        to->low[at] = from->low ? from->low[at] : 0;
    }
    double terms = problem->response_norm;
    for (size_t j = 0; j < search->count; j++) {
        search->diagonal[j] = to->high[j * (size + 1)];
        search->diagonal_low[j] = to->low[j * (size + 1)];
        search->scales[j] = MAX(search->scales[j], lsq_column_norm(problem->lsq, j));
        terms += fabs(problem->parameters[j]) * lsq_column_norm(problem->lsq, j);
    }
    search->noise = 4 * DBL_EPSILON * terms + 1e-14 * norm;
    search->promised = promise_at_trial(search);
    search->moved_on = false;
    problem->residual_norm = norm;
}

static double scaled_length(const Search *search, const double *vector) {
    for (size_t j = 0; j < search->count; j++)
        search->spare[j] = search->scales[j] * vector[j];
    return linalg_norm(search->spare, search->count, 1);
}

/* Sets the trial point. */
static bool solve_damped(Context *ctx, Search *search, double damping) {
    CrossProducts *products = &search->damped->products;
    for (size_t j = 0; j < search->count; j++) {
        double ridge = sqrt(damping) * search->scales[j] * products->units[j];
        Wide sum = wide_add((Wide){search->diagonal[j], search->diagonal_low[j]}, wide_of(ridge * ridge));
        products->high[j * (products->size + 1)] = sum.high;
        products->low[j * (products->size + 1)] = sum.low;
    }
    search->damping = damping;
    if (!lsq_factorise(ctx, search->damped))
        return false;
    for (size_t j = 0; j < search->count; j++)
        search->trial[j] = search->problem->parameters[j] + search->damped->coefficients[j];
    return true;
}

/* Finds the damping that brings the step to the edge of the trust region, by Newton's method on the
 * reciprocal of its length. */
static bool choose_step(Context *ctx, Search *search, double *length) {
    enum { MOST_TRIES = 20 };
    size_t count = search->count;
    double damping = 0;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (!solve_damped(ctx, search, damping))
            return false;
        *length = scaled_length(search, search->damped->coefficients);
        if (*length <= 1.1 * search->radius && (damping == 0 || *length >= 0.9 * search->radius))
            break;
        double slope = 0;
        for (size_t k = 0; k < count; k++) {
            double part = 0;
            for (size_t j = 0; j <= k; j++)
                part +=
                    search->damped->root[k * count + j] * search->scales[j] * (search->spare[j] / *length);
            slope += part * part;
        }
        damping = fmax(damping + (*length / search->radius - 1) / slope, fmax(damping / 10, DBL_MIN));
    }
    return true;
}

/* Takes a step if it lowers the squares, and resizes the region by how well the fall was foreseen. */
static bool try_step(Context *ctx, Search *search) {
    double length, norm, before = search->problem->residual_norm;
    if (!choose_step(ctx, search, &length) || !visit(ctx, search, search->trial, &norm))
        return false;
    double foreseen = pow(linalg_norm(search->damped->effects, search->count, 1) / before, 2) +
                      search->damping * pow(length / before, 2);
    double agreement = (1 - pow(norm / before, 2)) / foreseen;
    if (!(agreement > 0.25))
        search->radius = fmin(search->radius, length) * (norm < 10 * before ? 0.5 : 0.1);
    else if (agreement > 0.75 || search->damping == 0)
        search->radius = 2 * length;
    if (agreement > 1e-4)
        accept_trial(search, norm);
    return true;
}

/* Near the minimum, rounding hides the fall in the squares. An undamped step is then judged by whether the
 * next would be shorter, which gains the last half of the digits. */
static bool try_polish(Context *ctx, Search *search, bool *helped) {
    double norm;
    if (!solve_damped(ctx, search, 0) || !visit(ctx, search, search->trial, &norm))
        return false;
    *helped = norm <= search->problem->residual_norm + 2 * search->noise &&
              promise_at_trial(search) < search->promised;
    if (*helped)
        accept_trial(search, norm);
    return true;
}

static bool iterate(Context *ctx, Search *search) {
    Marquardt *problem = search->problem;
    double size = scaled_length(search, problem->parameters);
    search->radius = MAX(size, problem->residual_norm * (size > 0 ? 1e-3 : 100));
    for (; problem->iterations < MOST_MARQUARDT_STEPS; problem->iterations++) {
        double norm = problem->residual_norm, sd = norm / sqrt((double)problem->lsq->matrix->rows);
        bool helped = search->promised > CLOSE * sd;
        bool hidden = !helped || pow(search->promised / norm, 2) <= 2 * search->noise / norm;
        problem->converged = hidden || search->promised <= CLOSE_ENOUGH * sd;
        if (helped && !(hidden ? try_polish(ctx, search, &helped) : try_step(ctx, search)))
            return false;
        if (!helped || (!hidden && !(search->radius > search->noise / 4)))
            break;
    }
    return true;
}

bool marquardt_run(Context *ctx, Marquardt *problem) {
    size_t count = problem->lsq->matrix->columns;
    g_autoptr(Arena) arena = arena_new();
    Search search = {problem, count, lsq_new(ctx, arena, problem->lsq->matrix)};
    if (!search.damped ||
        !(search.damped->products.low = arena_array(ctx, arena, double, (count + 1) * (count + 1))))
        return false;
    search.damped->safe_road = problem->lsq->rough_residuals = true;
    search.damped->left_out = problem->lsq->left_out;
    double **vectors[] = {&search.diagonal, &search.diagonal_low, &search.scales, &search.trial,
                          &search.spare};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        *vectors[i] = arena_make(arena, double, count);
    memcpy(search.trial, problem->parameters, count * sizeof(double));
    problem->converged = false;
    problem->iterations = 0;
    if (!visit(ctx, &search, search.trial, &problem->residual_norm))
        return false;
    if (isinf(problem->residual_norm))
        return true;
    accept_trial(&search, problem->residual_norm);
    return iterate(ctx, &search) &&
           (!search.moved_on || visit(ctx, &search, problem->parameters, &problem->residual_norm));
}
