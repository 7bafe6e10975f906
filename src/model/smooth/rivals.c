/* Along the axes on which a smooth's covariance and its ridge are both diagonal, the criterion at any
 * multiple of that ridge is a short sum. */
#include "model/smooth/rivals.h"

#include "numeric/decompose.h"
#include "numeric/linalg.h"

/* In the logarithm of a penalty. Taking off more of a ridge than the reach leaves only rounding error. */
static const double STRIDE = 0.5, REACH = 30;
/* A dip lies at least this far below the hill before it. */
static const double LEAST_DEPTH = 0.002;

typedef struct {
    const Reml *reml;
    size_t count;
    double *shrinkage, *estimates, *tilts; /* on each axis */
} Axes;

static double excess_at(Axes axes, double log_multiple) {
    double added = expm1(log_multiple), excess = -(double)axes.count * log_multiple, rise = 0;
    for (size_t i = 0; i < axes.count; i++) {
        double growth = 1 + added * axes.shrinkage[i], pull = added * axes.estimates[i] / growth;
        rise += pull * axes.estimates[i];
        excess += log(growth) - pull * axes.tilts[i];
    }
    return excess + reml_cost_of_rise(axes.reml, rise);
}

static void walk(Axes axes, double limit, Rival *rival) {
    double from = axes.reml->log_penalties[rival->smooth], hill = 0;
    for (int steps = 1; steps * STRIDE <= fmin(fabs(limit - from), REACH); steps++) {
        double move = copysign(steps * STRIDE, limit - from), excess = excess_at(axes, move);
        hill = fmax(hill, excess);
        if (excess < hill - LEAST_DEPTH && excess < rival->excess)
            *rival = (Rival){rival->smooth, from + move, excess};
    }
}

static bool find_axes(Context *ctx, const double *covariance, const double *ridges, Range bends, Axes axes) {
    size_t count = axes.count, size = axes.reml->smooths->bends;
    mem_auto double *block = mem_new(ctx, double, 2 * count * count);
    if (!block)
        return false;
    double *vectors = block + count * count;
    for (size_t i = bends.start, cell = 0; i < bends.end; i++)
        for (size_t j = bends.start; j < bends.end; j++)
            block[cell++] = sqrt(ridges[i]) * covariance[i * size + j] * sqrt(ridges[j]);
    if (!decompose_symmetric(ctx, block, count, count, axes.shrinkage, vectors))
        return false;
    for (size_t k = 0; k < count; k++) {
        double *axis = vectors + k * count;
        for (size_t i = 0; i < count; i++)
            axis[i] *= sqrt(ridges[bends.start + i]);
        axes.estimates[k] = shifted_dot(axis, 0, axes.reml->estimates + bends.start, count);
        axes.tilts[k] = shifted_dot(axis, 0, axes.reml->tilts + bends.start, count);
    }
    return true;
}

static int by_excess(const void *first, const void *second) {
    const Rival *a = first, *b = second;
    return a->excess == b->excess ? (int)a->smooth - (int)b->smooth : a->excess < b->excess ? -1 : 1;
}

bool rivals_find(Context *ctx, const Reml *reml, const double *low, const double *high, Rival *rivals) {
    const Smooths *smooths = reml->smooths;
    size_t size = smooths->bends;
    mem_auto double *covariance = mem_new(ctx, double, (size + 4) * size);
    if (!covariance)
        return false;
    double *ridges = covariance + size * size;
    reml_ridges(smooths, reml->log_penalties, ridges);
    memcpy(covariance, reml->precision, size * size * sizeof *covariance);
    bool usable = linalg_invert_positive(covariance, size, NULL);
    for (size_t s = 0; s < smooths->count; s++) {
        Axes axes = {reml, smooths->each[s].splines->bends, ridges + size, ridges + 2 * size,
                     ridges + 3 * size};
        rivals[s] = (Rival){s, NAN, INFINITY};
        if (!usable)
            continue;
        if (!find_axes(ctx, covariance, ridges, smooths->each[s].bends, axes))
            return false;
        walk(axes, low[s], &rivals[s]);
        walk(axes, high[s], &rivals[s]);
    }
    qsort(rivals, smooths->count, sizeof *rivals, by_excess);
    return true;
}
