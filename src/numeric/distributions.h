/* Distribution functions, from R's own library. Arguments are screened first, since that library prints its
 * complaints: an impossible one gives NaN. */
#pragma once

#include <stdbool.h>

/* The chance of a value at least as large. */
double normal_upper(double z);
double chisq_upper(double statistic, double df);
double f_upper(double statistic, double df1, double df2);

/* With infinite df these are the normal's. */
double t_upper(double statistic, double df);
double t_two_sided(double statistic, double df);
/* The multiple of a standard error that gives an interval of this confidence. */
double t_critical(double level, double df);

double normal_density(double z);
double normal_quantile(double p);
double t_quantile(double p, double df);

/* The studentized range of that many means, and its quantile at `level`. They need df of 2 or more. */
double tukey_upper(double range, double means, double df);
double tukey_critical(double level, double means, double df);

double log_gamma(double x);
double digamma_of(double x);
double trigamma_of(double x);

/* Each is followed by the meaning of its parameters `a` and `b`. */
typedef enum {
    DISTRIBUTION_NORMAL,      /* mean, sd */
    DISTRIBUTION_T,           /* df */
    DISTRIBUTION_CHISQ,       /* df */
    DISTRIBUTION_F,           /* df1, df2 */
    DISTRIBUTION_UNIFORM,     /* least, greatest */
    DISTRIBUTION_EXPONENTIAL, /* rate */
    DISTRIBUTION_GAMMA,       /* shape, scale */
    DISTRIBUTION_BETA,        /* two shapes */
    DISTRIBUTION_BINOMIAL,    /* size, probability */
    DISTRIBUTION_POISSON,     /* mean */
    DISTRIBUTION_NEGBIN,      /* size, probability */
    DISTRIBUTION_NEGBIN_MEAN, /* size, mean */
} DistributionKind;

typedef struct {
    DistributionKind kind;
    double a, b;
} Distribution;

/* Whether its parameters are possible. Shapes, sizes and mean counts also lie within 1e15, where whole
 * numbers are still exact; only the df of t and F may be larger, or infinite. */
bool distribution_possible(Distribution distribution);

double distribution_density(Distribution distribution, double x);
/* The chance of at most `x` or, with `upper`, of more. */
double distribution_probability(Distribution distribution, double x, bool upper);
double distribution_quantile(Distribution distribution, double p, bool upper);
