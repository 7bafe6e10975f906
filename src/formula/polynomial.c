#include "formula/polynomial.h"

#include "numeric/grouped.h"
#include "numeric/tall.h"

#include <math.h>

/* Counts no further than `enough`. */
static size_t count_distinct(const double *x, size_t count, size_t enough) {
    double seen[MOST_DEGREE + 1];
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < enough; i++) {
        size_t k = 0;
        while (k < distinct && seen[k] != x[i])
            k++;
        seen[k] = x[i];
        distinct += k == distinct;
    }
    return distinct;
}

/* Stieltjes's procedure. */
bool polynomial_fit(Context *ctx, Arena *arena, Polynomial *polynomial, const double *x, size_t count) {
    size_t degree = polynomial->degree;
    if (polynomial->raw)
        return true;
    size_t distinct = count_distinct(x, count, degree + 1);
    if (distinct <= degree)
        return refuse(ctx, "the degree must be below the number of distinct values, which is %zu; lower it",
                      distinct);
    mem_auto double *space = mem_new0(ctx, double, 3 * count);
    if (!space || !grouped_means(ctx, one_group(count), x, &polynomial->mean, NULL) ||
        !grouped_sds(ctx, one_group(count), x, &polynomial->mean, &polynomial->unit))
        return false;
    polynomial->centres = arena_make(arena, double, degree);
    polynomial->lengths = arena_make(arena, double, degree + 1);
    polynomial->lengths[0] = sqrt((double)count);
    double *before = space, *current = space + count, *next = space + 2 * count;
    for (size_t i = 0; i < count; i++)
        current[i] = 1 / polynomial->lengths[0];
    for (size_t k = 0; k < degree; k++) {
        if (!context_progress(ctx, k, degree))
            return false;
        for (size_t i = 0; i < count; i++)
            next[i] = (x[i] - polynomial->mean) / polynomial->unit * current[i] -
                      polynomial->lengths[k] * before[i];
        double centre = polynomial->centres[k] = shifted_dot(next, 0, current, count);
        for (size_t i = 0; i < count; i++)
            next[i] -= centre * current[i];
        double length = polynomial->lengths[k + 1] = sqrt(shifted_dot(next, 0, next, count));
        for (size_t i = 0; i < count; i++) {
            before[i] = current[i];
            current[i] = next[i] / length;
        }
    }
    return true;
}

void polynomial_evaluate(const Polynomial *polynomial, const double *x, size_t count, double *const *out) {
    for (size_t i = 0; i < count; i++) {
        double scaled = polynomial->raw ? x[i] : (x[i] - polynomial->mean) / polynomial->unit;
        double before = 0, current = polynomial->raw ? 1 : 1 / polynomial->lengths[0];
        for (size_t k = 0; k < polynomial->degree; k++) {
            double next = scaled * current;
            if (!polynomial->raw)
                next = (next - polynomial->lengths[k] * before - polynomial->centres[k] * current) /
                       polynomial->lengths[k + 1];
            before = current;
            out[k][i] = current = next;
        }
    }
}
