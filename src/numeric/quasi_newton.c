#include "numeric/quasi_newton.h"

#include "numeric/decompose.h"
#include "numeric/linalg.h"
#include "numeric/tall.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 500, MOST_CUTS = 12 };

static const double LONGEST_STEP = 1.5; /* in units */
/* Rounding in the value may hide a fall that is smaller than this, which the gradient must then judge. */
static const double SLIGHT_FALL = 1e-4;

typedef struct {
    Context *ctx;
    const Bowl *bowl;
    Bottom *at;
    double *trial, *trial_outputs;
    double *inverse; /* of a positive definite Hessian, in the units of its last measurement */
    double *hessian, *curvatures, *axes;
    double *units;                 /* here, which may be far from that measurement */
    double *step, *change, *spare; /* in its units */
    size_t age;                    /* steps since then */
    bool precise;
} Search;

void bottom_hessian(const Bowl *bowl, const Bottom *bottom, double *hessian) {
    for (size_t j = 0; j < bowl->size; j++)
        for (size_t i = 0; i < bowl->size; i++)
            hessian[j * bowl->size + i] = (bottom->slopes[j * bowl->followed + i] * bottom->units[i] +
                                           bottom->slopes[i * bowl->followed + j] * bottom->units[j]) /
                                          2;
}

/* Adds a multiple of the outputs at a short distance along one variable. */
static bool add_nudged(Search *search, size_t variable, double distance, double times) {
    const Bowl *bowl = search->bowl;
    double value, *slopes = search->at->slopes + variable * bowl->followed;
    memcpy(search->trial, search->at->x, bowl->size * sizeof(double));
    search->trial[variable] += distance * search->at->units[variable];
    if (!bowl->evaluate(search->ctx, bowl->data, search->trial, &value, search->trial_outputs))
        return false;
    for (size_t i = 0; i < bowl->followed; i++)
        slopes[i] += isnan(value) ? 0 : times * (search->trial_outputs[i] - search->at->outputs[i]);
    return true;
}

/* Taking each curvature as positive makes every step lead downhill, and away from a saddle. */
static bool measure(Search *search, bool precise) {
    const Bowl *bowl = search->bowl;
    size_t size = bowl->size;
    bool central = (precise && !bowl->costly) || bowl->rounding > 1e-10;
    double distance = central ? fmin(fmax(cbrt(bowl->rounding), 3e-4), 0.05) : 2e-5;
    bowl->find_units(bowl->data, search->at->x, search->at->units);
    memset(search->at->slopes, 0, size * bowl->followed * sizeof(double));
    for (size_t j = 0; j < size; j++)
        if (!add_nudged(search, j, distance, (central ? 0.5 : 1) / distance) ||
            (central && !add_nudged(search, j, -distance, -0.5 / distance)))
            return false;
    bottom_hessian(bowl, search->at, search->hessian);
    if (!decompose_symmetric(search->ctx, search->hessian, size, size, search->curvatures, search->axes))
        return false;
    for (size_t j = 0; j < size; j++)
        for (size_t at = j * size; at < (j + 1) * size; at++)
            search->hessian[at] = search->axes[at] / fmax(fabs(search->curvatures[j]), 1e-7);
    linalg_multiply(search->hessian, PLAIN, search->axes, TRANSPOSED, size, size, size, search->inverse);
    search->age = 0;
    search->precise = precise || bowl->costly;
    return true;
}

static double slope_along_step(const Search *search, const double *gradient) {
    double slope = 0;
    for (size_t i = 0; i < search->bowl->size; i++)
        slope += gradient[i] * search->at->units[i] * search->step[i];
    return slope;
}

/* Returns the fall that the step promises. */
static double plan_step(Search *search) {
    size_t size = search->bowl->size;
    for (size_t i = 0; i < size; i++)
        search->spare[i] = -search->at->outputs[i] * search->at->units[i];
    for (size_t i = 0; i < size; i++)
        search->step[i] = shifted_dot(search->inverse + i * size, 0, search->spare, size);
    return -slope_along_step(search, search->at->outputs) / 2;
}

static void scale_step(Search *search, double times) {
    for (size_t i = 0; i < search->bowl->size; i++)
        search->step[i] *= times;
}

static void limit_step(Search *search) {
    double longest = LONGEST_STEP;
    search->bowl->find_units(search->bowl->data, search->at->x, search->units);
    for (size_t i = 0; i < search->bowl->size; i++)
        longest = fmax(longest, fabs(search->step[i]) * search->at->units[i] / search->units[i]);
    scale_step(search, LONGEST_STEP / longest);
}

static void update_inverse(Search *search) {
    size_t size = search->bowl->size;
    const double *step = search->step;
    double *change = search->change, *expected = search->spare;
    for (size_t i = 0; i < size; i++)
        change[i] = (search->trial_outputs[i] - search->at->outputs[i]) * search->at->units[i];
    double bend = shifted_dot(change, 0, step, size);
    if (!(bend > 0)) {
        search->age = MOST_STEPS; /* BFGS cannot learn from that, so the Hessian must be measured */
        return;
    }
    for (size_t i = 0; i < size; i++)
        expected[i] = shifted_dot(search->inverse + i * size, 0, change, size);
    double times = 1 + shifted_dot(change, 0, expected, size) / bend;
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i < size; i++)
            search->inverse[j * size + i] +=
                (times * step[i] * step[j] - step[i] * expected[j] - expected[i] * step[j]) / bend;
    search->age++;
}

/* Cuts the step until it falls by a fair part of what its slope promises, and by `least`. */
static bool take_step(Search *search, double least, bool *moved) {
    const Bowl *bowl = search->bowl;
    Bottom *at = search->at;
    limit_step(search);
    *moved = false;
    for (int cuts = 0; cuts < MOST_CUTS && !*moved; cuts++) {
        double value, slope = slope_along_step(search, at->outputs);
        for (size_t i = 0; i < bowl->size; i++)
            search->trial[i] = at->x[i] + search->step[i] * at->units[i];
        if (!bowl->evaluate(search->ctx, bowl->data, search->trial, &value, search->trial_outputs))
            return false;
        double fall = at->value - value;
        *moved = fall > fmax(-1e-4 * slope, least) ||
                 (least == 0 && -slope < SLIGHT_FALL && fall > -SLIGHT_FALL &&
                  fabs(slope_along_step(search, search->trial_outputs)) < -0.9 * slope);
        if (*moved) {
            update_inverse(search);
            at->value = value;
            memcpy(at->x, search->trial, bowl->size * sizeof(double));
            memcpy(at->outputs, search->trial_outputs, bowl->outputs * sizeof(double));
        } else {
            scale_step(search, fmin(fmax(slope / (2 * (slope + fall)), 0.1), 0.5));
        }
    }
    return true;
}

static bool leave_saddle(Search *search, bool *moved) {
    size_t size = search->bowl->size;
    *moved = false;
    if (search->curvatures[size - 1] > -1e-3)
        return true;
    memcpy(search->step, search->axes + (size - 1) * size, size * sizeof(double));
    scale_step(search, slope_along_step(search, search->at->outputs) > 0 ? -0.5 : 0.5);
    return take_step(search, 1e-8, moved);
}

/* It ends only where a Hessian that was just measured promises no more, so `slopes` are those of the bottom.
 */
static bool descend(Search *search) {
    const Bowl *bowl = search->bowl;
    double enough = bowl->costly ? 1e-7 : 1e-11;
    size_t checks = 0;
    if (!measure(search, false))
        return false;
    for (size_t steps = 0; steps < MOST_STEPS; steps++) {
        /* If check after check finds a little more, that is the gradient's rounding error. */
        double promise = plan_step(search);
        bool settled = promise < (checks < 6 ? enough : SLIGHT_FALL), moved = false;
        if (!settled && !take_step(search, 0, &moved))
            return false;
        if (!moved && search->age == 0 && search->precise) {
            if (!leave_saddle(search, &moved))
                return false;
            search->at->converged = !moved && promise < SLIGHT_FALL;
            if (!moved)
                return true;
        }
        if (moved && search->age < 2 * bowl->size + 6)
            continue;
        checks += promise < SLIGHT_FALL;
        if (!measure(search, !moved))
            return false;
    }
    return measure(search, true);
}

Bottom *bowl_descend(Context *ctx, Arena *arena, const Bowl *bowl, const double *start) {
    size_t size = bowl->size, square = size * size;
    Bottom *at = arena_make(arena, Bottom, 1);
    mem_auto double *space = mem_new0(ctx, double, 3 * square + 6 * size + bowl->outputs);
    if (!space ||
        !(at->x = arena_array(ctx, arena, double, 2 * size + bowl->outputs + size * bowl->followed)))
        return NULL;
    at->units = at->x + size;
    at->outputs = at->units + size;
    at->slopes = at->outputs + bowl->outputs;
    double *vectors = space + 3 * square;
    Search search = {ctx,
                     bowl,
                     at,
                     .inverse = space,
                     .hessian = space + square,
                     .axes = space + 2 * square,
                     .trial = vectors,
                     .curvatures = vectors + size,
                     .units = vectors + 2 * size,
                     .step = vectors + 3 * size,
                     .change = vectors + 4 * size,
                     .spare = vectors + 5 * size,
                     .trial_outputs = vectors + 6 * size};
    memcpy(at->x, start, size * sizeof *start);
    bool ok = bowl->evaluate(ctx, bowl->data, at->x, &at->value, at->outputs) &&
              (isnan(at->value) || descend(&search));
    return ok ? at : NULL;
}
