#include "numeric/draws.h"

#include "base/simd.h"
#include "numeric/ziggurat.h"

#include <gsl/gsl_randist.h>

static unsigned long next_bits(void *random) {
    return random_bits(random) >> 32;
}

static double next_uniform(void *random) {
    return random_uniform(random);
}

static const gsl_rng_type stream_type = {"xoshiro256++", UINT32_MAX, 0,           sizeof(Random),
                                         NULL,           next_bits,  next_uniform};

#define AS_GSL(random) (&(gsl_rng){&stream_type, random})

/* GSL counts in an int; past that, a draw inverts the distribution function. */
static const double LARGEST_GSL_COUNT = 1e9;

static double by_inversion(Random *random, Distribution distribution) {
    return distribution_quantile(distribution, random_uniform(random), false);
}

static double gamma_draw(Random *random, double shape, double scale) {
    return shape == 0 || scale == 0 ? 0 : gsl_ran_gamma(AS_GSL(random), shape, scale);
}

/* A chi-square over its df. */
static double mean_square(Random *random, double df) {
    return isinf(df) ? 1 : gamma_draw(random, df / 2, 2 / df);
}

static double poisson_draw(Random *random, double mean) {
    if (mean > LARGEST_GSL_COUNT)
        return by_inversion(random, (Distribution){DISTRIBUTION_POISSON, mean});
    return gsl_ran_poisson(AS_GSL(random), mean);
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
        return a == 0 || b == 0 ? by_inversion(random, distribution) : gsl_ran_beta(AS_GSL(random), a, b);
    case DISTRIBUTION_BINOMIAL:
        if (a == 1)
            return random_uniform(random) < b;
        return a > LARGEST_GSL_COUNT ? by_inversion(random, distribution)
                                     : gsl_ran_binomial(AS_GSL(random), b, (unsigned)nearbyint(a));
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
