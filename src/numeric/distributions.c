#include "numeric/distributions.h"

#include "numeric/search.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_roots.h>
#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

double normal_upper(double z) {
    return pnorm(z, 0, 1, false, false);
}

/* On whole df the tail is a short sum of positive terms (Abramowitz and Stegun 26.4.4 and 26.4.5). */
static double chisq_upper_by_terms(double statistic, int df) {
    double half = statistic / 2, term = exp(-half), sum = 0;
    if (df % 2) {
        sum = erfc(sqrt(half));
        term *= M_2_SQRTPI * sqrt(half);
    }
    for (int k = 2 + df % 2; k <= df; k += 2) {
        sum += term;
        term *= statistic / k;
    }
    return fmin(sum, 1);
}

double chisq_upper(double statistic, double df) {
    if (statistic > 0 && statistic < 100 && df >= 1 && df <= 60 && df == floor(df))
        return chisq_upper_by_terms(statistic, (int)df);
    return df > 0 ? pchisq(statistic, df, false, false) : NAN;
}

double f_upper(double statistic, double df1, double df2) {
    return distribution_probability((Distribution){DISTRIBUTION_F, df1, df2}, statistic, true);
}

double t_upper(double statistic, double df) {
    return df > 0 ? pt(statistic, df, false, false) : NAN;
}

double t_two_sided(double statistic, double df) {
    return 2 * t_upper(fabs(statistic), df);
}

double t_critical(double level, double df) {
    return df > 0 && level > 0 && level < 1 ? qt((1 - level) / 2, df, false, false) : NAN;
}

double normal_density(double z) {
    return dnorm(z, 0, 1, false);
}

double normal_quantile(double p) {
    return p >= 0 && p <= 1 ? qnorm(p, 0, 1, true, false) : NAN;
}

double t_quantile(double p, double df) {
    return distribution_quantile((Distribution){DISTRIBUTION_T, df}, p, false);
}

double tukey_upper(double range, double means, double df) {
    return means >= 2 && df >= 2 ? ptukey(range, 1, means, df, false, false) : NAN;
}

typedef struct {
    double tail, means, df;
} TukeyTarget;

static double tukey_excess(double range, void *data) {
    const TukeyTarget *target = data;
    return tukey_upper(range, target->means, target->df) - target->tail;
}

/* Rmath's own qtukey stops at four decimals, and may not converge. Brent's method needs few of the costly
 * tails, as the root lies between the ranges for one pair and for Bonferroni's bound. */
double tukey_critical(double level, double means, double df) {
    if (!(means >= 2 && df >= 2 && level > 0 && level < 1))
        return NAN;
    enum { MOST_STEPS = 100 };
    double low = M_SQRT2 * t_critical(level, df);
    double high = M_SQRT2 * t_critical(1 - (1 - level) / (means * (means - 1) / 2), df);
    gsl_function excess = {tukey_excess, &(TukeyTarget){1 - level, means, df}};
    gsl_root_fsolver *search = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    /* Far in the tail the bound is as good as the root, and rounding may leave none between them. */
    bool bracketed = tukey_excess(low, excess.params) > 0 && tukey_excess(high, excess.params) < 0 &&
                     gsl_root_fsolver_set(search, &excess, low, high) == GSL_SUCCESS;
    for (int step = 0; bracketed && step < MOST_STEPS && search->x_upper - search->x_lower > 1e-12 * low;
         step++)
        gsl_root_fsolver_iterate(search);
    double range = bracketed ? search->root : high;
    gsl_root_fsolver_free(search);
    return range;
}

double log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

double digamma_of(double x) {
    return x > 0 ? digamma(x) : NAN;
}

double trigamma_of(double x) {
    return x > 0 ? trigamma(x) : NAN;
}

static const double LARGEST_SHAPE = 1e15;
/* Past any mass of a discrete distribution; Rmath's series overflow further on. */
static const double FAR_COUNT = 1e100;

static bool is_shape(double x) {
    return x == 0 || (x >= 1 / LARGEST_SHAPE && x <= LARGEST_SHAPE);
}

static bool is_df(double x) {
    return x >= 1 / LARGEST_SHAPE;
}

static bool is_mean_count(double x) {
    return x >= 0 && x <= LARGEST_SHAPE;
}

/* With R's allowance for rounding. */
static bool is_whole(double x) {
    return fabs(x - nearbyint(x)) <= 1e-7 * fmax(1, fabs(x));
}

bool distribution_possible(Distribution distribution) {
    double a = distribution.a, b = distribution.b;
    switch (distribution.kind) {
    case DISTRIBUTION_NORMAL:
        return !isnan(a) && b >= 0;
    case DISTRIBUTION_T:
        return is_df(a);
    case DISTRIBUTION_CHISQ:
        return is_shape(a);
    case DISTRIBUTION_F:
        return is_df(a) && is_df(b);
    case DISTRIBUTION_UNIFORM:
        return isfinite(a) && isfinite(b) && a <= b;
    case DISTRIBUTION_EXPONENTIAL:
        return a >= 0;
    case DISTRIBUTION_GAMMA:
        return is_shape(a) && b > 0 && isfinite(b);
    case DISTRIBUTION_BETA:
        return is_shape(a) && is_shape(b);
    case DISTRIBUTION_BINOMIAL:
        return is_mean_count(a) && is_whole(a) && b >= 0 && b <= 1;
    case DISTRIBUTION_POISSON:
        return is_mean_count(a);
    case DISTRIBUTION_NEGBIN:
        return is_shape(a) && b > 0 && b <= 1 && is_mean_count(a * (1 - b) / b);
    case DISTRIBUTION_NEGBIN_MEAN:
        return (is_shape(a) || a > LARGEST_SHAPE) && is_mean_count(b);
    }
    return false;
}

static bool is_discrete(DistributionKind kind) {
    return kind >= DISTRIBUTION_BINOMIAL;
}

/* Replaces a huge parameter by its limit, which Rmath knows exactly. */
static Distribution at_limits(Distribution distribution) {
    DistributionKind kind = distribution.kind;
    if (kind == DISTRIBUTION_NEGBIN_MEAN && distribution.a > LARGEST_SHAPE)
        return (Distribution){DISTRIBUTION_POISSON, distribution.b};
    if ((kind == DISTRIBUTION_T || kind == DISTRIBUTION_F) && distribution.a > LARGEST_SHAPE)
        distribution.a = INFINITY;
    if (kind == DISTRIBUTION_F && distribution.b > LARGEST_SHAPE)
        distribution.b = INFINITY;
    return distribution;
}

/* Rmath names its functions alike: d, p or q, then the distribution. */
#define RETURN_FROM_RMATH(letter, distribution, x, ...)                                                      \
    double a = (distribution).a, b = (distribution).b;                                                       \
    switch ((distribution).kind) {                                                                           \
    case DISTRIBUTION_NORMAL:                                                                                \
        return letter##norm(x, a, b, __VA_ARGS__);                                                           \
    case DISTRIBUTION_T:                                                                                     \
        return letter##t(x, a, __VA_ARGS__);                                                                 \
    case DISTRIBUTION_CHISQ:                                                                                 \
        return letter##chisq(x, a, __VA_ARGS__);                                                             \
    case DISTRIBUTION_F:                                                                                     \
        return letter##f(x, a, b, __VA_ARGS__);                                                              \
    case DISTRIBUTION_UNIFORM:                                                                               \
        return letter##unif(x, a, b, __VA_ARGS__);                                                           \
    case DISTRIBUTION_EXPONENTIAL:                                                                           \
        return letter##exp(x, 1 / a, __VA_ARGS__);                                                           \
    case DISTRIBUTION_GAMMA:                                                                                 \
        return letter##gamma(x, a, b, __VA_ARGS__);                                                          \
    case DISTRIBUTION_BETA:                                                                                  \
        return letter##beta(x, a, b, __VA_ARGS__);                                                           \
    case DISTRIBUTION_BINOMIAL:                                                                              \
        return letter##binom(x, nearbyint(a), b, __VA_ARGS__);                                               \
    case DISTRIBUTION_POISSON:                                                                               \
        return letter##pois(x, a, __VA_ARGS__);                                                              \
    case DISTRIBUTION_NEGBIN:                                                                                \
        return letter##nbinom(x, a, b, __VA_ARGS__);                                                         \
    case DISTRIBUTION_NEGBIN_MEAN:                                                                           \
        return letter##nbinom_mu(x, a, b, __VA_ARGS__);                                                      \
    }                                                                                                        \
    return NAN

double distribution_density(Distribution distribution, double x) {
    if (isnan(x) || !distribution_possible(distribution))
        return NAN;
    if (is_discrete(distribution.kind) && (!is_whole(x) || x > FAR_COUNT))
        return 0;
    distribution = at_limits(distribution);
    RETURN_FROM_RMATH(d, distribution, x, false);
}

/* Very near 0 Rmath complains of underflow, and the first term of the series is exact. */
static double beta_probability(double x, double a, double b, bool upper) {
    if (!(x > 0 && x < 1e-290 && a > 0 && b > 0))
        return pbeta(x, a, b, !upper, false);
    double log_p = fmin(a * log(x) - log(a) - lbeta(a, b), 0);
    return upper ? -expm1(log_p) : exp(log_p);
}

static double f_probability(double x, double df1, double df2, bool upper) {
    if (isinf(df1) || isinf(df2) || x <= 0)
        return pf(x, df1, df2, !upper, false);
    double total = df1 * x + df2;
    return df1 * x > df2 ? beta_probability(df2 / total, df2 / 2, df1 / 2, !upper)
                         : beta_probability(df1 * x / total, df1 / 2, df2 / 2, upper);
}

double distribution_probability(Distribution distribution, double x, bool upper) {
    if (isnan(x) || !distribution_possible(distribution))
        return NAN;
    if (is_discrete(distribution.kind) && x > FAR_COUNT)
        return !upper;
    distribution = at_limits(distribution);
    if (distribution.kind == DISTRIBUTION_BETA)
        return beta_probability(x, distribution.a, distribution.b, upper);
    if (distribution.kind == DISTRIBUTION_F)
        return f_probability(x, distribution.a, distribution.b, upper);
    RETURN_FROM_RMATH(p, distribution, x, !upper, false);
}

typedef struct {
    Distribution distribution;
    double p;
    bool upper;
} Target;

static bool reaches_target(const void *data, double x) {
    const Target *target = data;
    bool discrete = is_discrete(target->distribution.kind);
    double p = distribution_probability(target->distribution, discrete ? floor(x) : x, target->upper);
    double slack = discrete ? 8 * DBL_EPSILON : 0; /* so that a quantile undoes a rounded probability */
    return target->upper ? p <= target->p * (1 + slack) : p >= target->p * (1 - slack);
}

static bool is_moderate(double parameter) {
    return parameter >= 0.2 && parameter <= 1e5;
}

/* Outside these bounds Rmath's searches may complain, or crawl. */
static bool rmath_inverts(Distribution distribution, double p) {
    double a = distribution.a, b = distribution.b;
    bool central = p >= 1e-12 && p <= 1 - 1e-12;
    switch (distribution.kind) {
    case DISTRIBUTION_T:
        return a >= 1;
    case DISTRIBUTION_F:
        return central && is_moderate(a) && is_moderate(b);
    case DISTRIBUTION_BETA:
        return a == 0 || b == 0 || (central && is_moderate(a) && is_moderate(b));
    case DISTRIBUTION_BINOMIAL:
    case DISTRIBUTION_POISSON:
        return central && a <= 1e5;
    case DISTRIBUTION_NEGBIN:
    case DISTRIBUTION_NEGBIN_MEAN:
        return false;
    default:
        return true;
    }
}

double distribution_quantile(Distribution distribution, double p, bool upper) {
    if (!(p >= 0 && p <= 1) || !distribution_possible(distribution))
        return NAN;
    distribution = at_limits(distribution);
    if (p > 0 && p < 1 && !rmath_inverts(distribution, p)) {
        if (distribution.kind != DISTRIBUTION_T)
            return least_passing(0, reaches_target, &(Target){distribution, p, upper});
        double size = least_passing(0, reaches_target, &(Target){distribution, fmin(p, 1 - p), true});
        return (p < 0.5) == upper ? size : 0 - size;
    }
    RETURN_FROM_RMATH(q, distribution, p, !upper, false);
}
