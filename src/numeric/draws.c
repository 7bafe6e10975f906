#include "numeric/draws.h"

#include "base/simd.h"
#include "numeric/ziggurat.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>

static unsigned long next_bits(void *random) {
    return random_bits(random) >> 32;
}

static double next_uniform(void *random) {
    return random_uniform(random);
}

static const gsl_rng_type stream_type = {"xoshiro256++", UINT32_MAX, 0,           sizeof(Random),
                                         NULL,           next_bits,  next_uniform};

#define AS_GSL(random) (&(gsl_rng){&stream_type, random})

static double gamma_draw(Random *random, double shape, double scale) {
    return shape == 0 || scale == 0 ? 0 : gsl_ran_gamma(AS_GSL(random), shape, scale);
}

/* A chi-square over its df. */
static double mean_square(Random *random, double df) {
    return isinf(df) ? 1 : gamma_draw(random, df / 2, 2 / df);
}

/* Counts are drawn here, since GSL's samplers are several times slower and stop at 2^32. From this mean on
 * they come by transformed rejection, with the constants of Hormann (1993). */
static const double REJECTION_FROM = 10;

typedef struct {
    double a, b, centre;
    double sure;   /* the share of the hat's height that is surely under the distribution */
    double height; /* relative to the chance of `mode`, if there is one */
    double mode;
} Hat;

static double log_factorial(double k) {
    return k <= GSL_SF_FACT_NMAX ? gsl_sf_lnfact((unsigned)k) : log_gamma(k + 1);
}

/* The plain formula is far quicker than Rmath's, and good to eight digits up to a million. */
static double chance_of(Distribution distribution, double k) {
    double a = distribution.a, p = distribution.b;
    if (a > 1e6)
        return distribution_density(distribution, k);
    if (distribution.kind == DISTRIBUTION_POISSON)
        return exp(k * log(a) - a - log_factorial(k));
    return k > a ? 0
                 : exp(log_factorial(a) - log_factorial(k) - log_factorial(a - k) + k * log(p) +
                       (a - k) * log(1 - p));
}

static double by_rejection(Random *random, Distribution distribution, Hat hat) {
    for (;;) {
        double u = random_uniform(random) - 0.5, v = random_uniform(random), edge = 0.5 - fabs(u);
        double k = floor((2 * hat.a / edge + hat.b) * u + hat.centre);
        if (edge >= 0.07 && v <= hat.sure)
            return k;
        double height = hat.height * (hat.mode > 0 ? chance_of(distribution, hat.mode) : 1);
        if (k >= 0 && v * height / (hat.a / (edge * edge) + hat.b) < chance_of(distribution, k))
            return k;
    }
}

/* Counts up from 0, where the chance of k + 1 is that of k times (rate - k decline) / (k + 1). */
static double by_counting(Random *random, double chance_of_zero, double rate, double decline) {
    double left = random_uniform(random), chance = chance_of_zero, k = 0;
    while (left > chance) {
        left -= chance;
        chance *= (rate - k * decline) / (k + 1);
        if (!(chance > 0))
            break;
        k++;
    }
    return k;
}

static double poisson_draw(Random *random, double mean) {
    Distribution poisson = {DISTRIBUTION_POISSON, mean};
    if (mean < REJECTION_FROM)
        return by_counting(random, exp(-mean), mean, 0);
    if (!distribution_possible(poisson))
        return NAN;
    double b = 0.931 + 2.53 * sqrt(mean);
    Hat hat = {0.02483 * b - 0.059, b, mean + 0.43, 0.9277 - 3.6224 / (b - 2), 1.1239 + 1.1328 / (b - 3.4)};
    return by_rejection(random, poisson, hat);
}

static double binomial_draw(Random *random, double size, double p) {
    if (size == 1)
        return random_uniform(random) < p;
    if (p > 0.5)
        return size - binomial_draw(random, size, 1 - p);
    double mean = size * p, odds = p / (1 - p);
    if (mean < REJECTION_FROM)
        return by_counting(random, exp(size * log1p(-p)), size * odds, odds);
    double sd = sqrt(mean * (1 - p)), b = 1.15 + 2.53 * sd;
    Hat hat = {0.0248 * b - 0.0873 + 0.01 * p,
               b,
               mean + 0.5,
               0.92 - 4.2 / b,
               (2.83 + 5.1 / b) * sd,
               floor(mean + p)};
    return by_rejection(random, (Distribution){DISTRIBUTION_BINOMIAL, size, p}, hat);
}

/* Where two draws are combined, they are made in separate statements, since C does not fix their order. */
static double draw(Random *random, Distribution distribution) {
    double a = distribution.a, b = distribution.b, first;
    switch (distribution.kind) {
    case DISTRIBUTION_NORMAL:
        return a + b * random_normal(random);
    case DISTRIBUTION_T:
        first = random_normal(random);
        return first / sqrt(mean_square(random, a));
    case DISTRIBUTION_CHISQ:
        return gamma_draw(random, a / 2, 2);
    case DISTRIBUTION_F:
        first = mean_square(random, a);
        return first / mean_square(random, b);
    case DISTRIBUTION_UNIFORM:
        return a + (b - a) * random_uniform(random);
    case DISTRIBUTION_EXPONENTIAL:
        return -log(random_uniform(random)) / a;
    case DISTRIBUTION_GAMMA:
        return gamma_draw(random, a, b);
    case DISTRIBUTION_BETA:
        return a == 0 || b == 0 ? distribution_quantile(distribution, random_uniform(random), false)
                                : gsl_ran_beta(AS_GSL(random), a, b);
    case DISTRIBUTION_BINOMIAL:
        return binomial_draw(random, nearbyint(a), b);
    case DISTRIBUTION_POISSON:
        return poisson_draw(random, a);
    case DISTRIBUTION_NEGBIN:
        return poisson_draw(random, gamma_draw(random, a, (1 - b) / b));
    case DISTRIBUTION_NEGBIN_MEAN:
        return a == 0 ? 0 : poisson_draw(random, b * mean_square(random, 2 * a));
    }
    return NAN;
}

double draw_one(Random *random, Distribution distribution) {
    return distribution_possible(distribution) ? draw(random, distribution) : NAN;
}

VECTORISED static void draw_normals(Random *random, double mean, double sd, double *out, size_t count) {
    Random stream = *random;
    for (size_t i = 0; i < count; i++)
        out[i] = mean + sd * random_normal(&stream);
    *random = stream;
}

VECTORISED static void draw_uniforms(Random *random, double low, double width, double *out, size_t count) {
    Random stream = *random;
    for (size_t i = 0; i < count; i++)
        out[i] = low + width * random_uniform(&stream);
    *random = stream;
}

void draw_many(Random *random, Distribution distribution, double *out, size_t count) {
    bool possible = distribution_possible(distribution);
    if (possible && distribution.kind == DISTRIBUTION_NORMAL)
        draw_normals(random, distribution.a, distribution.b, out, count);
    else if (possible && distribution.kind == DISTRIBUTION_UNIFORM)
        draw_uniforms(random, distribution.a, distribution.b - distribution.a, out, count);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = possible ? draw(random, distribution) : NAN;
}
