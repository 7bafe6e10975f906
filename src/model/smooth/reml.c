/* Newton's method, with the derivatives of Wood (2011). */
#include "model/smooth/reml.h"

#include "numeric/decompose.h"
#include "numeric/linalg.h"

enum { MOST_STEPS = 200, MOST_HALVINGS = 30 };

static const double LONGEST_STEP = 5, LEAST_GAIN = 1e-10;

typedef struct {
    const Reml *reml;
    size_t count, size; /* of smooths, and of bends */
    const double *low, *high;
    double *first_ridges;
    /* At the latest penalties. */
    double *ridges, *covariance, *estimates, *tilts, *scratch;
    double deviance;
    double *slopes, *curvature, *step;
} Search;

void reml_ridges(const Smooths *smooths, const double *log_penalties, double *ridges) {
    for (size_t s = 0; s < smooths->count; s++) {
        const Smooth *smooth = &smooths->each[s];
        for (size_t i = 0; i < smooth->splines->bends; i++)
            ridges[smooth->bends.start + i] = exp(log_penalties[s]) * smooth->splines->roughness[i];
    }
}

/* What a vector of the form (covariance × anything) becomes under the latest ridges. */
static void carry_over(const Search *search, const double *from, double *to) {
    size_t size = search->size;
    for (size_t i = 0; i < size; i++)
        search->scratch[i] = (search->ridges[i] - search->first_ridges[i]) * from[i];
    for (size_t i = 0; i < size; i++)
        to[i] = from[i] - shifted_dot(search->covariance + i * size, 0, search->scratch, size);
}

/* To within a constant; NaN if it cannot be found. */
static double criterion_at(Search *search, const double *log_penalties) {
    const Reml *reml = search->reml;
    size_t size = search->size;
    double criterion, rise = 0;
    reml_ridges(reml->smooths, log_penalties, search->ridges);
    memcpy(search->covariance, reml->precision, size * size * sizeof(double));
    for (size_t i = 0; i < size; i++)
        search->covariance[i * (size + 1)] += search->ridges[i] - search->first_ridges[i];
    if (!linalg_invert_positive(search->covariance, size, &criterion))
        return NAN;
    carry_over(search, reml->estimates, search->estimates);
    for (size_t i = 0; i < size; i++) {
        double pull = (search->ridges[i] - search->first_ridges[i]) * search->estimates[i];
        rise += pull * reml->estimates[i];
        criterion -= pull * reml->tilts[i];
    }
    for (size_t s = 0; s < search->count; s++)
        criterion -= (double)reml->smooths->each[s].splines->bends * log_penalties[s];
    search->deviance = reml->deviance + rise;
    return criterion + reml_cost_of_rise(reml, rise);
}

/* `per_deviance` is the criterion's slope against the deviance. */
static double cross_curvature(const Search *search, Range a, Range b, double per_deviance) {
    const double *estimates = search->estimates, *tilts = search->tilts;
    double sum = 0;
    for (size_t i = a.start; i < a.end; i++)
        for (size_t j = b.start; j < b.end; j++) {
            double covariance = search->covariance[i * search->size + j];
            sum += search->ridges[i] * covariance * search->ridges[j] *
                   (tilts[i] * estimates[j] + tilts[j] * estimates[i] - covariance -
                    2 * per_deviance * estimates[i] * estimates[j]);
        }
    return sum;
}

static void differentiate(Search *search) {
    const Smooth *each = search->reml->smooths->each;
    double df = search->reml->df, per_deviance = df > 0 ? df / search->deviance : 1;
    double *costs = search->step;
    carry_over(search, search->reml->tilts, search->tilts);
    for (size_t s = 0; s < search->count; s++) {
        double rest = 0, *row = search->curvature + s * search->count;
        costs[s] = 0;
        for (size_t i = each[s].bends.start; i < each[s].bends.end; i++) {
            double ridge = search->ridges[i], estimate = search->estimates[i];
            costs[s] += per_deviance * ridge * estimate * estimate;
            rest += ridge * (search->covariance[i * (search->size + 1)] - search->tilts[i] * estimate);
        }
        search->slopes[s] = costs[s] + rest - (double)each[s].splines->bends;
        for (size_t t = 0; t <= s; t++)
            row[t] = cross_curvature(search, each[s].bends, each[t].bends, per_deviance) -
                     (df > 0 ? costs[s] * costs[t] / df : 0);
        row[s] += costs[s] + rest;
    }
}

/* A penalty that presses against a limit stays there. */
static void hold_at_limits(Search *search, const double *at) {
    size_t count = search->count;
    for (size_t s = 0; s < count; s++) {
        if (search->slopes[s] > 0 ? at[s] > search->low[s] : at[s] < search->high[s])
            continue;
        search->slopes[s] = 0;
        for (size_t t = 0; t < count; t++)
            search->curvature[MAX(s, t) * count + MIN(s, t)] = s == t;
    }
}

/* Where the criterion curves downward, the size of that curvature still sets the length of the step. */
static bool find_step(Context *ctx, Search *search, double *promised) {
    size_t count = search->count;
    mem_auto double *values = mem_new(ctx, double, count *(count + 1));
    if (!values || !decompose_symmetric(ctx, search->curvature, count, count, values, values + count))
        return false;
    memset(search->step, 0, count * sizeof(double));
    *promised = 0;
    for (size_t k = 0; k < count; k++) {
        const double *axis = values + (k + 1) * count;
        double slope = shifted_dot(axis, 0, search->slopes, count);
        double length = CLAMP(-slope / MAX(fabs(values[k]), 1e-12), -LONGEST_STEP, LONGEST_STEP);
        *promised -= slope * length / 2;
        for (size_t s = 0; s < count; s++)
            search->step[s] += length * axis[s];
    }
    return true;
}

/* Halves the step until the criterion falls; false if it never does. */
static bool take_step(Search *search, double *at, double *trial, double *criterion) {
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t s = 0; s < search->count; s++)
            trial[s] = fmax(search->low[s], fmin(at[s] + ldexp(search->step[s], -halvings), search->high[s]));
        double there = criterion_at(search, trial);
        if (there < *criterion) {
            *criterion = there;
            memcpy(at, trial, search->count * sizeof *at);
            return true;
        }
    }
    return false;
}

bool reml_minimise(Context *ctx, const Reml *reml, const double *low, const double *high, double *best,
                   double *gain) {
    size_t count = reml->smooths->count, size = reml->smooths->bends;
    g_autoptr(Arena) arena = arena_new();
    Search search = {reml,
                     count,
                     size,
                     low,
                     high,
                     .first_ridges = arena_make(arena, double, size),
                     .ridges = arena_make(arena, double, size),
                     .covariance = arena_array(ctx, arena, double, size *size),
                     .estimates = arena_make(arena, double, size),
                     .tilts = arena_make(arena, double, size),
                     .scratch = arena_make(arena, double, size),
                     .slopes = arena_make(arena, double, count),
                     .curvature = arena_array(ctx, arena, double, count *count),
                     .step = arena_make(arena, double, count)};
    if (!search.covariance || !search.curvature)
        return false;
    double *trial = arena_make(arena, double, count);
    reml_ridges(reml->smooths, reml->log_penalties, search.first_ridges);
    memcpy(best, reml->log_penalties, count * sizeof *best);
    double first = criterion_at(&search, best), criterion = first;
    for (size_t steps = 0; steps < MOST_STEPS && isfinite(criterion); steps++) {
        double promised;
        differentiate(&search);
        hold_at_limits(&search, best);
        if (!context_progress(ctx, steps, MOST_STEPS) || !find_step(ctx, &search, &promised))
            return false;
        if (promised < LEAST_GAIN || !take_step(&search, best, trial, &criterion))
            break;
    }
    *gain = first - criterion;
    return true;
}
