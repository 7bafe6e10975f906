#include "model/link.h"

#include "base/simd.h"
#include "base/text.h"
#include "numeric/distributions.h"
#include "numeric/vector_math.h"

/* Beyond this a probability's square would underflow; rows out there have no weight in any case. */
static const double FARTHEST = 350;

/* A link is written for one row, with no call under a condition, so that these loops vectorise. */
#define LINK_LOOPS(of, invert)                                                                               \
    VECTORISED static void of##_all(const double *means, size_t count, double *linear) {                     \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) linear[i] = of(means[i]);                     \
    }                                                                                                        \
    VECTORISED static void invert##_all(const double *linear, Means out) {                                   \
        _Pragma("GCC ivdep") for (size_t i = 0; i < out.count; i++) {                                        \
            Mean one = invert(linear[i]);                                                                    \
            out.mean[i] = one.mean;                                                                          \
            out.rest[i] = one.rest;                                                                          \
            out.slope[i] = one.slope;                                                                        \
        }                                                                                                    \
    }

static inline double within(double value, double low, double high) {
    double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

static inline double identity(double mean) {
    return mean;
}

static inline Mean invert_log(double linear) {
    double mean = exp(within(linear, -2 * FARTHEST, 3 * FARTHEST));
    return (Mean){mean, 1 - mean, mean};
}

static inline double logit(double mean) {
    return log(mean / (1 - mean));
}

static inline Mean invert_logit(double linear) {
    double odds = exp(within(linear, -FARTHEST, FARTHEST));
    double rest = 1 / (1 + odds);
    return (Mean){odds * rest, rest, odds * rest * rest};
}

static inline Mean invert_probit(double linear) {
    linear = within(linear, -26, 26);
    double tail = 0.5 * erfc(fabs(linear) / G_SQRT2);
    double density = exp(-0.5 * linear * linear) / sqrt(2 * G_PI);
    return linear < 0 ? (Mean){tail, 1 - tail, density} : (Mean){1 - tail, tail, density};
}

static inline double cloglog(double mean) {
    return log(-log1p(-mean));
}

static inline Mean invert_cloglog(double linear) {
    double hazard = exp(within(linear, -FARTHEST, 5.8));
    double rest = exp(-hazard);
    return (Mean){-expm1(-hazard), rest, hazard * rest};
}

static inline double reciprocal(double mean) {
    return 1 / mean;
}

static inline Mean invert_reciprocal(double linear) {
    double mean = 1 / linear;
    return (Mean){mean, 1 - mean, -mean * mean};
}

static inline Mean invert_sqrt(double linear) {
    return (Mean){linear >= 0 ? linear * linear : NAN, 1 - linear * linear, 2 * linear};
}

static inline double inverse_square(double mean) {
    return 1 / (mean * mean);
}

static inline Mean invert_inverse_square(double linear) {
    double mean = 1 / sqrt(linear);
    return (Mean){mean, 1 - mean, -0.5 * mean * mean * mean};
}

LINK_LOOPS(identity, mean_of)
LINK_LOOPS(log, invert_log)
LINK_LOOPS(logit, invert_logit)
LINK_LOOPS(normal_quantile, invert_probit)
LINK_LOOPS(cloglog, invert_cloglog)
LINK_LOOPS(reciprocal, invert_reciprocal)
LINK_LOOPS(sqrt, invert_sqrt)
LINK_LOOPS(inverse_square, invert_inverse_square)

#define LINK(name, of, invert) name, of, invert, of##_all, invert##_all

static const Link links[] = {
    {LINK("identity", identity, mean_of)},
    {LINK("log", log, invert_log)},
    {LINK("logit", logit, invert_logit), true},
    {LINK("probit", normal_quantile, invert_probit), true},
    {LINK("cloglog", cloglog, invert_cloglog), true},
    {LINK("inverse", reciprocal, invert_reciprocal)},
    {LINK("sqrt", sqrt, invert_sqrt)},
    {LINK("inverse_square", inverse_square, invert_inverse_square)},
};

const char *link_name_at(size_t index) {
    return index < G_N_ELEMENTS(links) ? links[index].name : NULL;
}

const Link *link_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        if (text_equal(links[i].name, name))
            return &links[i];
    return NULL;
}
