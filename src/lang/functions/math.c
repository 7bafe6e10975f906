/* Functions of a number. */
#include "base/simd.h"
#include "lang/eval.h"
#include "lang/function.h"

#define UNARY_KERNEL(name, attribute, expression)                                                            \
    attribute static void name(const KernelBlock *block) {                                                   \
        const double *in = block->in[0];                                                                     \
        double *out = block->out;                                                                            \
        size_t count = block->count;                                                                         \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) {                                             \
            double x = in[i];                                                                                \
            out[i] = (expression);                                                                           \
        }                                                                                                    \
    }

UNARY_KERNEL(absolute, VECTORISED, fabs(x))
UNARY_KERNEL(square_root, VECTORISED, sqrt(x))
UNARY_KERNEL(round_down, VECTORISED, floor(x))
UNARY_KERNEL(round_up, VECTORISED, ceil(x))

static Operand *bind_kernel(const FunctionCall *call) {
    Operand *x = function_number(call, 0, NAN);
    return operand_apply(call->scope, call->node, *(const Operation *)call->function->detail, &x, 1);
}

typedef struct {
    double (*of)(double);
} Scalar;

static void each(const KernelBlock *block) {
    double (*of)(double) = ((const Scalar *)block->detail)->of;
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = of(block->in[0][i]);
}

static Operand *bind_scalar(const FunctionCall *call) {
    Operand *x = function_number(call, 0, NAN);
    return operand_apply(call->scope, call->node,
                         (Operation){.kernel = each, .detail = call->function->detail, .cost = 6}, &x, 1);
}

static double logit(double p) {
    return log(p / (1 - p));
}

static double inverse_logit(double x) {
    return x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x));
}

static void log_to_base(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        double x = block->in[0][i];
        double base = block->in[1][i];
        block->out[i] = base == 10 ? log10(x) : base == 2 ? log2(x) : log(x) / log(base);
    }
}

static Operand *bind_pair(const FunctionCall *call, Kernel kernel) {
    Operand *inputs[] = {function_number(call, 0, NAN), function_number(call, 1, 0)};
    return operand_apply(call->scope, call->node, (Operation){.kernel = kernel, .cost = 12}, inputs, 2);
}

static Operand *bind_log(const FunctionCall *call) {
    return call->arguments[1] ? bind_pair(call, log_to_base) : bind_scalar(call);
}

/* The nearer of the two neighbours with that many decimals, as doubles; the even one on a tie. R 4's rule. */
static double round_to(double x, double digits, double power) {
    double scaled = digits < 0 ? x / power : x * power;
    if (isnan(digits) || digits < -308)
        return isfinite(x) ? 0 * digits : x;
    if (!(fabs(scaled) < 1e15))
        return x;
    double below = digits < 0 ? floor(scaled) * power : floor(scaled) / power;
    double above = digits < 0 ? ceil(scaled) * power : ceil(scaled) / power;
    return x - below < above - x || (x - below == above - x && fmod(floor(scaled), 2) == 0) ? below : above;
}

VECTORISED static void round_each(const KernelBlock *block) {
    double digits = 0, power = 1;
    for (size_t i = 0; i < block->count; i++) {
        if (block->in[1][i] != digits) {
            digits = floor(block->in[1][i] + 0.5);
            power = pow(10, fabs(digits));
        }
        block->out[i] = digits == 0 ? nearbyint(block->in[0][i]) : round_to(block->in[0][i], digits, power);
    }
}

static Operand *bind_round(const FunctionCall *call) {
    return bind_pair(call, round_each);
}

static Operand *bind_as_is(const FunctionCall *call) {
    return eval_operand(call->scope, call->arguments[0]);
}

#define SCALAR(name, function)                                                                               \
    {                                                                                                        \
        name, bind_scalar, {"x"}, 1, .detail = &(const Scalar) {                                             \
            function                                                                                         \
        }                                                                                                    \
    }
#define VECTOR(name, function)                                                                               \
    {                                                                                                        \
        name, bind_kernel, {"x"}, 1, .detail = &(const Operation) {                                          \
            .kernel = (function)                                                                             \
        }                                                                                                    \
    }

const Function math_functions[] = {
    {"log", bind_log, {"x", "base"}, 1, .detail = &(const Scalar){log}},
    SCALAR("log2", log2),
    SCALAR("log10", log10),
    SCALAR("exp", exp),
    VECTOR("sqrt", square_root),
    VECTOR("abs", absolute),
    {"round", bind_round, {"x", "digits"}, .required = 1},
    VECTOR("floor", round_down),
    VECTOR("ceiling", round_up),
    SCALAR("sin", sin),
    SCALAR("cos", cos),
    SCALAR("tan", tan),
    SCALAR("asin", asin),
    SCALAR("logit", logit),
    SCALAR("invlogit", inverse_logit),
    {"I", bind_as_is, {"x"}, .required = 1},
    {0},
};
