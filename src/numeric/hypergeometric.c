#include "numeric/hypergeometric.h"

#include "numeric/distributions.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

enum { MOST_FACTORIALS = 1 << 20 };

bool log_factorials_up_to(Context *ctx, Arena *arena, double largest, LogFactorials *factorials) {
    size_t count = (size_t)MIN(largest + 1, MOST_FACTORIALS);
    double *table = arena_array(ctx, arena, double, count);
    for (size_t k = 0; table && k < count; k++)
        table[k] = log_gamma((double)k + 1);
    *factorials = (LogFactorials){table, count};
    return table;
}

static double fewest(Urn urn) {
    return fmax(0, urn.drawn - urn.unmarked);
}

static double most(Urn urn) {
    return fmin(urn.drawn, urn.marked);
}

static double mode(Urn urn) {
    double peak = floor((urn.drawn + 1) * (urn.marked + 1) / (urn.marked + urn.unmarked + 2));
    return CLAMP(peak, fewest(urn), most(urn));
}

static double log_chance(Urn urn, double outcome) {
    return dhyper(outcome, urn.marked, urn.unmarked, urn.drawn, true);
}

/* The chance of the outcomes below the mode whose own log chance is at most `limit`, found by bisection. */
static double tail_below(Urn urn, double peak, double limit) {
    double inside = fewest(urn) - 1;
    for (double outside = peak; outside - inside > 1;) {
        double middle = floor(inside + (outside - inside) / 2);
        *(log_chance(urn, middle) <= limit ? &inside : &outside) = middle;
    }
    if (inside <= fewest(urn)) /* phyper would step through every impossible outcome */
        return inside < fewest(urn) ? 0 : exp(log_chance(urn, inside));
    return phyper(inside, urn.marked, urn.unmarked, urn.drawn, true, false);
}

double hypergeometric_two_sided(Urn urn, double observed) {
    double limit = log_chance(urn, observed) + TIE_TOLERANCE;
    double peak = mode(urn);
    if (log_chance(urn, peak) <= limit)
        return 1;
    Urn mirrored = {urn.unmarked, urn.marked, urn.drawn};
    return fmin(tail_below(urn, peak, limit) + tail_below(mirrored, urn.drawn - peak, limit), 1);
}

static double chance_of(Urn urn, double outcome, LogFactorials factorials) {
    if (urn.marked + urn.unmarked >= (double)factorials.count)
        return exp(log_chance(urn, outcome));
    const double *f = factorials.table;
    size_t marked = (size_t)urn.marked;
    size_t unmarked = (size_t)urn.unmarked;
    size_t drawn = (size_t)urn.drawn;
    size_t k = (size_t)outcome;
    return exp(f[marked] + f[unmarked] + f[drawn] + f[marked + unmarked - drawn] - f[marked + unmarked] -
               f[k] - f[marked - k] - f[drawn - k] - f[unmarked + k - drawn]);
}

/* Inversion, working outwards from the mode (as Patefield 1981 does for each cell of a table). */
double hypergeometric_draw(Random *random, Urn urn, LogFactorials factorials) {
    double peak = mode(urn);
    if (fewest(urn) == most(urn))
        return peak;
    double spare = urn.unmarked - urn.drawn;
    double above = chance_of(urn, peak, factorials);
    double below = above;
    double left = random_uniform(random) - above;
    for (int64_t step = 0; left > 0 && above + below > 1e-20; step++) {
        double high = peak + (double)step;
        above *= (urn.marked - high) * (urn.drawn - high) / ((high + 1) * (spare + high + 1));
        if ((left -= above) <= 0)
            return high + 1;
        double low = peak - (double)step;
        below *= low * (spare + low) / ((urn.marked - low + 1) * (urn.drawn - low + 1));
        if ((left -= below) <= 0)
            return low - 1;
    }
    return peak;
}
