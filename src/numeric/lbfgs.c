#include "numeric/lbfgs.h"

#include "base/memory.h"
#include "numeric/tall.h"

#include <math.h>

enum { MEMORY = 8, WINDOW = 4, MOST_TRIES = 25 };

/* The latest steps, and the changes of gradient over them, in a ring. */
typedef struct {
    size_t size, count;
    double *steps, *changes;
    double curvatures[MEMORY];
    double stretch; /* the inverse Hessian where no step says otherwise */
} History;

static double dot(const double *a, const double *b, size_t size) {
    return shifted_dot(a, 0, b, size);
}

static void add_multiple(double *to, double factor, const double *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        to[i] += factor * from[i];
}

/* The two-loop recursion. */
static void find_direction(const History *history, const double *gradient, double *direction) {
    size_t size = history->size, oldest = history->count - MIN(history->count, MEMORY);
    double shares[MEMORY];
    for (size_t i = 0; i < size; i++)
        direction[i] = -gradient[i];
    for (size_t k = history->count; k-- > oldest;) {
        size_t slot = k % MEMORY;
        shares[slot] = dot(history->steps + slot * size, direction, size) / history->curvatures[slot];
        add_multiple(direction, -shares[slot], history->changes + slot * size, size);
    }
    for (size_t i = 0; i < size; i++)
        direction[i] *= history->stretch;
    for (size_t k = oldest; k < history->count; k++) {
        size_t slot = k % MEMORY;
        double back = dot(history->changes + slot * size, direction, size) / history->curvatures[slot];
        add_multiple(direction, shares[slot] - back, history->steps + slot * size, size);
    }
}

typedef struct {
    double *x, *gradient;
    double value;
} Point;

/* Where the function curves downward there is nothing to learn, but that longer steps are in order. */
static void remember(History *history, Point from, Point to) {
    size_t size = history->size, slot = history->count % MEMORY;
    double *step = history->steps + slot * size, *change = history->changes + slot * size;
    for (size_t i = 0; i < size; i++) {
        step[i] = to.x[i] - from.x[i];
        change[i] = to.gradient[i] - from.gradient[i];
    }
    double curvature = history->curvatures[slot] = dot(step, change, size);
    history->count = curvature > 0 ? history->count + 1 : 0;
    history->stretch = curvature > 0 ? curvature / dot(change, change, size) : 2 * history->stretch;
}

/* Backtracks by parabolas to a sufficient fall (Armijo); if there is none, `to` is no lower. */
static bool search_line(Context *ctx, Descent descent, Point from, const double *direction, Point *to) {
    double slope = dot(from.gradient, direction, descent.size), length = 1;
    for (size_t tries = 0; slope < 0 && tries < MOST_TRIES; tries++) {
        for (size_t i = 0; i < descent.size; i++)
            to->x[i] = from.x[i] + length * direction[i];
        if (!context_continue(ctx) || !descent.evaluate(ctx, descent.data, to->x, &to->value, to->gradient))
            return false;
        if (to->value <= from.value + 1e-4 * length * slope)
            return true;
        length *= fmin(fmax(-slope * length / (2 * (to->value - from.value - slope * length)), 0.1), 0.5);
    }
    to->value = from.value;
    return true;
}

bool lbfgs_minimise(Context *ctx, Descent descent, double *x, Minimum *minimum) {
    size_t size = descent.size;
    mem_auto double *space = mem_new(ctx, double, (4 + 2 * MEMORY) * size);
    if (!space)
        return false;
    Point here = {x, space}, next = {space + size, space + 2 * size};
    double *direction = space + 3 * size, recent[WINDOW];
    History history = {size, 0, space + 4 * size, space + (4 + MEMORY) * size};
    if (!descent.evaluate(ctx, descent.data, x, &here.value, here.gradient))
        return false;
    bool converged = here.value <= descent.floor;
    history.stretch = 0.2 * sqrt(dot(x, x, size) / dot(here.gradient, here.gradient, size));
    for (size_t step = 0; !converged && step < descent.most_steps; step++) {
        find_direction(&history, here.gradient, direction);
        if (!search_line(ctx, descent, here, direction, &next))
            return false;
        if ((converged = next.value >= here.value))
            break;
        remember(&history, here, next);
        converged =
            next.value <= descent.floor ||
            (step >= WINDOW && recent[step % WINDOW] - next.value <= descent.tolerance * fabs(next.value));
        recent[step % WINDOW] = next.value;
        Point old = here;
        here = next;
        next = old;
    }
    memmove(x, here.x, size * sizeof *x);
    *minimum = (Minimum){here.value, converged};
    return true;
}
