#include "stats/normality.h"

#include "base/memory.h"
#include "numeric/distributions.h"
#include "numeric/ranks.h"
#include "stats/shape.h"
#include "stats/ttest.h"

#include <gsl/gsl_poly.h>

/* Coefficients from the constant up. */
#define POLYNOMIAL(x, ...)                                                                                   \
    gsl_poly_eval((const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double), x)

/* The weights of the largest half of the values, largest first. The smallest half has their negatives. */
static void fill_weights(double *weights, size_t count) {
    double n = (double)count, squares = 0;
    for (size_t i = 0; i < count / 2; i++) {
        weights[i] = -normal_quantile(((double)i + 0.625) / (n + 0.25));
        squares += 2 * weights[i] * weights[i];
    }
    double u = 1 / sqrt(n), length = sqrt(squares), left = 1;
    const double corrections[] = {POLYNOMIAL(u, 0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
                                  POLYNOMIAL(u, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)};
    size_t corrected = count > 5 ? 2 : count > 3;
    for (size_t i = 0; i < corrected; i++) {
        squares -= 2 * weights[i] * weights[i];
        weights[i] = weights[i] / length + corrections[i];
        left -= 2 * weights[i] * weights[i];
    }
    for (size_t i = corrected; i < count / 2; i++)
        weights[i] *= sqrt(left / squares);
}

/* `shortfall` is 1 - W. */
static double p_value(double shortfall, double n) {
    if (n == 3)
        return fmax(1 - 6 / G_PI * asin(sqrt(shortfall)), 0);
    double y = log(shortfall);
    if (n > 11)
        return normal_upper((y - POLYNOMIAL(log(n), -1.5861, -0.31082, -0.083751, 0.0038915)) /
                            exp(POLYNOMIAL(log(n), -0.4803, -0.082676, 0.0030302)));
    return normal_upper((-log(0.459 * n - 2.273 - y) - POLYNOMIAL(n, 0.544, -0.39978, 0.025054, -0.0006714)) /
                        exp(POLYNOMIAL(n, 1.3822, -0.77857, 0.062767, -0.0020322)));
}

bool shapiro_wilk(Context *ctx, Sample sample, Normality *normality) {
    size_t count = sample.count;
    mem_auto double *z = sorted_copy(ctx, sample.values, count);
    mem_auto double *weights = z ? mem_new0(ctx, double, count / 2) : NULL;
    Moments moments;
    if (!weights || !moments_of(ctx, sample, &moments))
        return false;
    *normality = (Normality){NAN, NAN, NAN, NAN};
    if (z[0] == z[count - 1])
        return true;
    double n = moments.n, squares = 0, weighted = 0;
    for (size_t i = 0; i < count; i++) {
        z[i] = (z[i] - moments.mean) / moments.sd;
        squares += z[i] * z[i];
    }
    fill_weights(weights, count);
    for (size_t i = 0; i < count / 2; i++)
        weighted += weights[i] * (z[count - 1 - i] - z[i]);
    double w = fmin(weighted * weighted / squares, 1);
    SampleShape shape = shape_of(sample);
    *normality = (Normality){w, p_value(1 - w, n), shape.skewness, shape.kurtosis};
    return true;
}
