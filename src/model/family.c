#include "model/family.h"

#include "base/text.h"
#include "numeric/distributions.h"

#include <math.h>

/* Beyond this a probability's square would underflow; rows out there have no weight in any case. */
static const double FARTHEST = 350;

static double identity(double mean) {
    return mean;
}

static Mean invert_log(double linear) {
    double mean = exp(MAX(linear, -2 * FARTHEST));
    return (Mean){mean, mean > 0.99 && mean < 1.01 ? -expm1(linear) : 1 - mean, mean};
}

static double logit(double mean) {
    return log(mean / (1 - mean));
}

static Mean invert_logit(double linear) {
    double odds = exp(CLAMP(linear, -FARTHEST, FARTHEST));
    double rest = 1 / (1 + odds);
    return (Mean){odds * rest, rest, odds * rest * rest};
}

static Mean invert_probit(double linear) {
    linear = CLAMP(linear, -26, 26);
    double tail = 0.5 * erfc(fabs(linear) / G_SQRT2);
    double density = exp(-0.5 * linear * linear) / sqrt(2 * G_PI);
    return linear < 0 ? (Mean){tail, 1 - tail, density} : (Mean){1 - tail, tail, density};
}

static double cloglog(double mean) {
    return log(-log1p(-mean));
}

static Mean invert_cloglog(double linear) {
    double hazard = exp(CLAMP(linear, -FARTHEST, 5.8));
    double rest = exp(-hazard);
    return (Mean){-expm1(-hazard), rest, hazard * rest};
}

static double reciprocal(double mean) {
    return 1 / mean;
}

static Mean invert_reciprocal(double linear) {
    double mean = 1 / linear;
    return (Mean){mean, 1 - mean, -mean * mean};
}

static Mean invert_sqrt(double linear) {
    return (Mean){linear >= 0 ? linear * linear : NAN, 1 - linear * linear, 2 * linear};
}

static double inverse_square(double mean) {
    return 1 / (mean * mean);
}

static Mean invert_inverse_square(double linear) {
    double mean = 1 / sqrt(linear);
    return (Mean){mean, 1 - mean, -0.5 * mean * mean * mean};
}

static const Link links[] = {
    {"identity", identity, mean_of},
    {"log", log, invert_log},
    {"logit", logit, invert_logit, true},
    {"probit", normal_quantile, invert_probit, true},
    {"cloglog", cloglog, invert_cloglog, true},
    {"inverse", reciprocal, invert_reciprocal},
    {"sqrt", sqrt, invert_sqrt},
    {"inverse_square", inverse_square, invert_inverse_square},
};

/* y log(y / mean). Near the mean, a large y needs the digits that log1p keeps. */
static double y_log_ratio(double y, double mean) {
    if (y == 0)
        return 0;
    return y < 1e4 || y > 2 * mean || mean > 2 * y ? y * log(y / mean) : y * log1p((y - mean) / mean);
}

#define VARIANCE(name, expression)                                                                           \
    static double name(Mean fitted, double theta) {                                                          \
        double mean = fitted.mean;                                                                           \
        (void)mean, (void)theta;                                                                             \
        return expression;                                                                                   \
    }

VARIANCE(constant_variance, 1)
VARIANCE(binomial_variance, fitted.rest *(mean))
VARIANCE(poisson_variance, mean)
VARIANCE(negbin_variance, mean + mean * mean / theta)
VARIANCE(gamma_variance, (mean) * (mean))
VARIANCE(cubic_variance, (mean) * (mean) * (mean))

static double gaussian_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    return (y - fitted.mean) * (y - fitted.mean);
}

static double binomial_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    if (!(fitted.mean > 0 && fitted.rest > 0))
        return NAN;
    if (y * (1 - y) != 0)
        return 2 * (y * log(y / fitted.mean) + (1 - y) * log((1 - y) / fitted.rest));
    double hit = y * fitted.mean + (1 - y) * fitted.rest, miss = y * fitted.rest + (1 - y) * fitted.mean;
    return miss < 1e-8 ? 2 * miss : -2 * log(hit);
}

static double poisson_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    return fitted.mean > 0 ? 2 * (y_log_ratio(y, fitted.mean) - (y - fitted.mean)) : NAN;
}

static double negbin_deviance(double y, Mean fitted, double theta) {
    if (isinf(theta) || !(fitted.mean > 0))
        return poisson_deviance(y, fitted, theta);
    return 2 * (y_log_ratio(y, fitted.mean) - y_log_ratio(y + theta, fitted.mean + theta));
}

static double gamma_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double excess = (y - fitted.mean) / fitted.mean;
    return fitted.mean > 0 ? 2 * (excess - (fabs(excess) < 0.01 ? log1p(excess) : log(y / fitted.mean)))
                           : NAN;
}

static double inverse_gaussian_deviance(double y, Mean fitted, double theta) {
    (void)theta;
    double excess = (y - fitted.mean) / fitted.mean;
    return fitted.mean > 0 ? excess * excess / y : NAN;
}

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

#define BINOMIAL                                                                                             \
    "logit", SUPPORT_PROPORTION, .variance = binomial_variance, binomial_deviance, binomial_density
#define POISSON "log", SUPPORT_COUNT, .variance = poisson_variance, poisson_deviance, poisson_density

static const Family families[] = {
    {"gaussian", "Gaussian", "identity", SUPPORT_REAL, .variance = constant_variance, gaussian_deviance,
     gaussian_density},
    {"binomial", "Binomial", BINOMIAL, .fixed_scale = true},
    {"poisson", "Poisson", POISSON, .fixed_scale = true},
    {"negbin", "Negative binomial", "log", SUPPORT_COUNT, .fixed_scale = true, .has_theta = true,
     negbin_variance, negbin_deviance, negbin_density},
    {"gamma", "Gamma", "inverse", SUPPORT_POSITIVE, .variance = gamma_variance, gamma_deviance,
     gamma_density},
    {"inverse_gaussian", "Inverse Gaussian", "inverse_square", SUPPORT_POSITIVE, .variance = cubic_variance,
     inverse_gaussian_deviance, inverse_gaussian_density},
    {"quasibinomial", "Quasi-binomial", BINOMIAL, .quasi = true},
    {"quasipoisson", "Quasi-Poisson", POISSON, .quasi = true},
};

const Family *family_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (text_equal(families[i].name, name))
            return &families[i];
    return NULL;
}

const Link *link_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        if (text_equal(links[i].name, name))
            return &links[i];
    return NULL;
}

double family_start(const Family *family, double y, double weight) {
    if (family->support == SUPPORT_PROPORTION)
        return (weight * y + 0.5) / (weight + 1);
    return family->support == SUPPORT_COUNT ? y + 0.1 + 0.4 * (y == 0) : y;
}
