#include "model/curve/rules.h"

#include "base/simd.h"
#include "base/text.h"
#include "numeric/distributions.h"

#include <math.h>

/* In the expressions, `a` and `b` are the operands, and `v` is the value. */
#define UNARY(name, value, slope)                                                                            \
    VECTORISED static void name(const RuleBlock *block) {                                                    \
        RuleBlock at = *block;                                                                               \
        _Pragma("omp simd") for (size_t i = 0; i < at.count; i++) {                                          \
            double a = at.in[0][i], v = (value);                                                             \
            at.out[i] = v;                                                                                   \
            at.slopes[0][i] = (slope);                                                                       \
        }                                                                                                    \
    }

#define BINARY(name, value, by_a, by_b)                                                                      \
    VECTORISED static void name(const RuleBlock *block) {                                                    \
        RuleBlock at = *block;                                                                               \
        _Pragma("omp simd") for (size_t i = 0; i < at.count; i++) {                                          \
            double a = at.in[0][i], b = at.in[1][i], v = (value);                                            \
            at.out[i] = v;                                                                                   \
            at.slopes[0][i] = (by_a);                                                                        \
            at.slopes[1][i] = (by_b);                                                                        \
        }                                                                                                    \
    }

#define COMPARISON(name, condition) BINARY(name, isunordered(a, b) ? NAN : (condition) ? 1.0 : 0.0, 0, 0)

static double power_slope(double base, double exponent, double power) {
    if (exponent == 0)
        return 0;
    return exponent * (isnormal(power) ? power / base : pow(base, exponent - 1));
}

BINARY(add, a + b, 1, 1)
BINARY(subtract, a - b, 1, -1)
BINARY(multiply, (a) * (b), b, a)
BINARY(divide, a / b, 1 / b, -v / b)
BINARY(power, pow(a, b), at.needed[0] ? power_slope(a, b, v) : 0, at.needed[1] && v != 0 ? v * log(a) : 0)
COMPARISON(less, a < b)
COMPARISON(less_equal, a <= b)
COMPARISON(greater, a > b)
COMPARISON(greater_equal, a >= b)
COMPARISON(both, a != 0 && b != 0)
COMPARISON(either, a != 0 || b != 0)
UNARY(same, a, 1)
UNARY(negate, -a, -1)
UNARY(opposite, isnan(a) ? NAN : a == 0, 0)
UNARY(square, (a) * (a), 2 * a)
UNARY(cube, (a) * (a) * (a), 3 * a * a)
UNARY(absolute, fabs(a), a < 0 ? -1 : 1)
UNARY(square_root, sqrt(a), 0.5 / v)
UNARY(exponential, exp(a), v)
UNARY(logarithm, log(a), 1 / a)
UNARY(logarithm_2, log2(a), 1 / (a * G_LN2))
UNARY(logarithm_10, log10(a), 1 / (a * G_LN10))
UNARY(sine, sin(a), at.needed[0] ? cos(a) : 0)
UNARY(cosine, cos(a), at.needed[0] ? -sin(a) : 0)
UNARY(tangent, tan(a), 1 + v * v)
UNARY(arcsine, asin(a), 1 / sqrt((1 - a) * (1 + a)))
UNARY(logit, log(a / (1 - a)), 1 / (a * (1 - a)))
UNARY(inverse_logit, 1 / (1 + exp(-a)), v / (1 + exp(a)))
UNARY(normal_below, normal_upper(-a), normal_density(a))
UNARY(normal_height, normal_density(a), -a *v)

static void choose(const RuleBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        double test = block->in[0][i];
        block->out[i] = isnan(test) ? NAN : block->in[test != 0 ? 1 : 2][i];
        block->slopes[0][i] = 0;
        block->slopes[1][i] = test != 0;
        block->slopes[2][i] = test == 0;
    }
}

static const Rule rules[] = {
    {"+", 2, add},
    {"-", 2, subtract},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"^", 2, power},
    {"^2", 1, square},
    {"^3", 1, cube},
    {"+", 1, same},
    {"-", 1, negate},
    {"I", 1, same},
    {"abs", 1, absolute},
    {"sqrt", 1, square_root},
    {"exp", 1, exponential},
    {"log", 1, logarithm},
    {"log2", 1, logarithm_2},
    {"log10", 1, logarithm_10},
    {"sin", 1, sine},
    {"cos", 1, cosine},
    {"tan", 1, tangent},
    {"asin", 1, arcsine},
    {"logit", 1, logit},
    {"invlogit", 1, inverse_logit},
    {"pnorm", 1, normal_below},
    {"dnorm", 1, normal_height},
    {"<", 2, less, .logical = true},
    {"<=", 2, less_equal, .logical = true},
    {">", 2, greater, .logical = true},
    {">=", 2, greater_equal, .logical = true},
    {"&", 2, both, .logical = true},
    {"|", 2, either, .logical = true},
    {"!", 1, opposite, .logical = true},
    {"ifelse", 3, choose, .logical = true},
};

const Rule *rule_find(const char *name, size_t arity) {
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].arity == arity && text_equal(rules[i].name, name))
            return &rules[i];
    return NULL;
}
