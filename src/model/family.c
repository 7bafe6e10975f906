#include "model/family.h"

#include "base/simd.h"
#include "base/text.h"
#include "numeric/distributions.h"
#include "numeric/draws.h"
#include "numeric/vector_math.h"

#include <float.h>

/* Variances and deviances are written for one row, with no call under a condition, so that this loop
 * vectorises. */
#define FAMILY_LOOPS(name, variance_expression)                                                              \
    static inline double name##_variance(Mean fitted, double theta) {                                        \
        double mean = fitted.mean;                                                                           \
        (void)mean, (void)theta;                                                                             \
        return variance_expression;                                                                          \
    }                                                                                                        \
    VECTORISED __attribute__((flatten)) static void name##_weigh_all(                                        \
        const double *y, Means fitted, double theta, double *variances, double *deviances) {                 \
        _Pragma("GCC ivdep") for (size_t i = 0; i < fitted.count; i++) {                                     \
            Mean one = {fitted.mean[i], fitted.rest[i], 1};                                                  \
            variances[i] = name##_variance(one, theta);                                                      \
            deviances[i] = name##_deviance(y[i], one, theta);                                                \
        }                                                                                                    \
    }

/* log(a / b), but finite where a is 0. Given their gap, it is right to the last digits however near they are:
 * the logarithm over (ratio - 1) changes slowly, so the ratio's rounding does not matter there (Kahan). */
static inline double log_ratio(double a, double b, double gap) {
    double ratio = a / b, excess = gap / b;
    double level = ratio == 1 ? 1 : 0;
    double correction = excess / (ratio - 1 + level);
    return log(ratio + DBL_MIN) * (ratio < 2 ? correction : 1) + (ratio == 1 ? excess : 0);
}

static inline double gaussian_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    return (y - fitted.mean) * (y - fitted.mean);
}

static inline double binomial_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double gap = y * fitted.rest - (1 - y) * fitted.mean;
    double deviance =
        2 * (y * log_ratio(y, fitted.mean, gap) + (1 - y) * log_ratio(1 - y, fitted.rest, -gap));
    return deviance + (fitted.mean * fitted.rest > 0 ? 0 : NAN);
}

static inline double poisson_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double gap = y - fitted.mean;
    return 2 * (y * log_ratio(y, fitted.mean, gap) - gap) + (fitted.mean > 0 ? 0 : NAN);
}

static inline double negbin_deviance(double y, Mean fitted, double theta) {
    double gap = y - fitted.mean;
    theta = 1 / (1 / theta + 1e-200); /* finite, and still the Poisson's if it was infinite */
    double deviance = 2 * (y * log_ratio(y, fitted.mean, gap) -
                           (y + theta) * log_ratio(y + theta, fitted.mean + theta, gap));
    return deviance + (fitted.mean > 0 ? 0 : NAN);
}

static inline double gamma_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double gap = y - fitted.mean;
    return 2 * (gap / fitted.mean - log_ratio(y, fitted.mean, gap)) + (fitted.mean > 0 ? 0 : NAN);
}

static inline double inverse_gaussian_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double excess = (y - fitted.mean) / fitted.mean;
    return fitted.mean > 0 ? excess * excess / y : NAN;
}

FAMILY_LOOPS(gaussian, 1)
FAMILY_LOOPS(binomial, fitted.rest *(mean))
FAMILY_LOOPS(poisson, mean)
FAMILY_LOOPS(negbin, mean + mean * mean / theta)
FAMILY_LOOPS(gamma, (mean) * (mean))
FAMILY_LOOPS(inverse_gaussian, (mean) * (mean) * (mean))

static double gaussian_density(const Observation *row) {
    double variance = row->dispersion / row->weight;
    return -0.5 * (log(2 * G_PI * variance) + gaussian_deviance(row->y, row->fitted, 0) / variance);
}

/* As R does, it takes successes and trials to the nearest whole numbers. */
static double binomial_density(const Observation *row) {
    if (row->y * (1 - row->y) == 0)
        return -0.5 * row->weight * binomial_deviance(row->y, row->fitted, 0);
    double trials = nearbyint(row->trials), successes = nearbyint(row->trials * row->y);
    double choices = log_gamma(trials + 1) - log_gamma(successes + 1) - log_gamma(trials - successes + 1);
    return row->weight / row->trials *
           (choices + successes * log(row->fitted.mean) + (trials - successes) * log(row->fitted.rest));
}

/* log Γ(x + 1) - (x log x - x), which Stirling's series gives without cancellation. */
static double stirling_rest(double x) {
    if (x < 15)
        return x == 0 ? 0 : log_gamma(x + 1) - (x * log(x) - x);
    double square = 1 / (x * x);
    return 0.5 * log(2 * G_PI * x) +
           (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / x;
}

static double poisson_density(const Observation *row) {
    return -row->weight * (0.5 * poisson_deviance(row->y, row->fitted, 0) + stirling_rest(row->y));
}

static double negbin_density(const Observation *row) {
    double y = row->y, theta = row->theta;
    double saturated =
        isinf(theta) || y == 0 ? 0 : stirling_rest(y + theta) - stirling_rest(theta) - log1p(y / theta);
    return row->weight * (saturated - stirling_rest(y) - 0.5 * negbin_deviance(y, row->fitted, theta));
}

static double gamma_density(const Observation *row) {
    double shape = 1 / row->dispersion;
    return row->weight * (log(shape / row->y) - stirling_rest(shape) -
                          0.5 * shape * gamma_deviance(row->y, row->fitted, 0));
}

static double inverse_gaussian_density(const Observation *row) {
    return -0.5 * row->weight *
           (log(2 * G_PI * row->dispersion) + 3 * log(row->y) +
            inverse_gaussian_deviance(row->y, row->fitted, 0) / row->dispersion);
}

static double gaussian_draw(Random *random, const Observation *row) {
    return draw_one(random, (Distribution){DISTRIBUTION_NORMAL, row->fitted.mean,
                                           1 / sqrt(row->weight / row->dispersion)});
}

static double binomial_draw(Random *random, const Observation *row) {
    double trials = fmax(nearbyint(row->weight), 1);
    return draw_one(random, (Distribution){DISTRIBUTION_BINOMIAL, trials, row->fitted.mean}) / trials;
}

static double poisson_draw(Random *random, const Observation *row) {
    return draw_one(random, (Distribution){DISTRIBUTION_POISSON, row->weight * row->fitted.mean}) /
           row->weight;
}

static double negbin_draw(Random *random, const Observation *row) {
    Distribution total = {DISTRIBUTION_NEGBIN_MEAN, row->weight * row->theta, row->weight * row->fitted.mean};
    return isinf(row->theta) ? poisson_draw(random, row) : draw_one(random, total) / row->weight;
}

static double gamma_draw(Random *random, const Observation *row) {
    double shape = row->weight / row->dispersion;
    return draw_one(random, (Distribution){DISTRIBUTION_GAMMA, shape, row->fitted.mean / shape});
}

/* By the method of Michael, Schucany and Haas (1976). */
static double inverse_gaussian_draw(Random *random, const Observation *row) {
    double mean = row->fitted.mean, shape = row->weight / row->dispersion;
    double half = mean * pow(draw_one(random, (Distribution){DISTRIBUTION_NORMAL, 0, 1}), 2) / (2 * shape);
    double ratio = 1 + half + sqrt(half * (2 + half));
    return random_uniform(random) * (1 + ratio) <= ratio ? mean / ratio : mean * ratio;
}

/* A row counts for more as its shape falls. */
static double gamma_dispersion_df(double shape) {
    return shape > 1e4 ? 1 + 1 / (6 * shape) : 2 * shape * (log(shape) - digamma_of(shape));
}

#define METHODS(name)                                                                                        \
    .variance = name##_variance, name##_deviance, name##_weigh_all, name##_density, name##_draw

static const Family families[] = {
    {"gaussian", "Gaussian", "identity", SUPPORT_REAL, METHODS(gaussian)},
    {"binomial", "Binomial", "logit", SUPPORT_PROPORTION, .fixed_scale = true, METHODS(binomial)},
    {"poisson", "Poisson", "log", SUPPORT_COUNT, .fixed_scale = true, METHODS(poisson)},
    {"negbin", "Negative binomial", "log", SUPPORT_COUNT, .fixed_scale = true, .has_theta = true,
     METHODS(negbin)},
    {"gamma", "Gamma", "inverse", SUPPORT_POSITIVE, METHODS(gamma), .dispersion_df = gamma_dispersion_df},
    {"inverse_gaussian", "Inverse Gaussian", "inverse_square", SUPPORT_POSITIVE, METHODS(inverse_gaussian)},
    {"quasibinomial", "Quasi-binomial", "logit", SUPPORT_PROPORTION, .quasi = true, METHODS(binomial)},
    {"quasipoisson", "Quasi-Poisson", "log", SUPPORT_COUNT, .quasi = true, METHODS(poisson)},
};

const char *family_name_at(size_t index) {
    return index < G_N_ELEMENTS(families) ? families[index].name : NULL;
}

const Family *family_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (text_equal(families[i].name, name))
            return &families[i];
    return NULL;
}
