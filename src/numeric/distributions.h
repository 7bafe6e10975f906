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
double chisq_quantile(double p, double df);

double log_gamma(double x);
double digamma_of(double x);
double trigamma_of(double x);
