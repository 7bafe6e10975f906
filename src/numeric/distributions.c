#include "numeric/distributions.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

double normal_upper(double z) {
    return pnorm(z, 0, 1, false, false);
}

double chisq_upper(double statistic, double df) {
    return df > 0 ? pchisq(statistic, df, false, false) : NAN;
}

double f_upper(double statistic, double df1, double df2) {
    return df1 > 0 && df2 > 0 ? pf(statistic, df1, df2, false, false) : NAN;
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

double chisq_quantile(double p, double df) {
    return p >= 0 && p <= 1 && df > 0 ? qchisq(p, df, true, false) : NAN;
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
