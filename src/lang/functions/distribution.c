/* Densities, probabilities, quantiles and random draws, with R's names and arguments. */
#include "lang/function.h"
#include "numeric/draws.h"

typedef struct {
    DistributionKind kind;
    size_t count; /* of parameters; a third is another way to give the second */
    double fallbacks[2];
} Form;

/* A call's distribution. Parameters that vary by row are the kernel's first two inputs instead. */
typedef struct {
    Distribution distribution;
    bool varies;
    bool upper;
    uint64_t key;
} Bound;

static Distribution distribution_at(const KernelBlock *block, size_t i) {
    const Bound *bound = block->detail;
    return bound->varies ? (Distribution){bound->distribution.kind, block->in[0][i], block->in[1][i]}
                         : bound->distribution;
}

static void densities(const KernelBlock *block) {
    const double *x = block->in[block->in_count - 1];
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = distribution_density(distribution_at(block, i), x[i]);
}

static void probabilities(const KernelBlock *block) {
    const Bound *bound = block->detail;
    const double *x = block->in[block->in_count - 1];
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = distribution_probability(distribution_at(block, i), x[i], bound->upper);
}

static void quantiles(const KernelBlock *block) {
    const Bound *bound = block->detail;
    const double *p = block->in[block->in_count - 1];
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = distribution_quantile(distribution_at(block, i), p[i], bound->upper);
}

static void draws(const KernelBlock *block) {
    const Bound *bound = block->detail;
    Random random = random_stream(bound->key, block->start / OPERAND_BLOCK);
    if (!bound->varies)
        draw_many(&random, bound->distribution, block->out, block->count);
    for (size_t i = 0; bound->varies && i < block->count; i++)
        block->out[i] = draw_one(&random, distribution_at(block, i));
}

static void reciprocals(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = 1 / block->in[0][i];
}

/* Gamma takes a rate or a scale, and the negative binomial a probability or a mean. `at` is the first of the
 * two. */
static Operand *either_parameter(const FunctionCall *call, size_t at, DistributionKind *kind) {
    const Function *function = call->function;
    bool first = call->arguments[at], second = call->arguments[at + 1];
    if (first == second && (first || *kind != DISTRIBUTION_GAMMA))
        return refuse_null(call->scope->ctx, "`%s` needs either `%s` or `%s`; give just one", function->name,
                           function->parameters[at], function->parameters[at + 1]);
    Operand *given = function_number(call, at + second, 1);
    if (*kind == DISTRIBUTION_NEGBIN && second)
        *kind = DISTRIBUTION_NEGBIN_MEAN;
    if (*kind == DISTRIBUTION_GAMMA && first)
        return operand_apply(call->scope, call->node, (Operation){.kernel = reciprocals}, &given, 1);
    return given;
}

/* Reads the parameters, which start at argument `at`, into `inputs` if they vary. */
static Bound *bind_parameters(const FunctionCall *call, size_t at, Operand **inputs) {
    const Form *form = call->function->detail;
    Bound *bound = arena_make(call->scope->arena, Bound, 1);
    bound->distribution = (Distribution){form->kind, form->fallbacks[0], form->fallbacks[1]};
    if (call->node->count == at)
        return bound;
    if (!(inputs[0] = function_number(call, at, form->fallbacks[0])))
        return NULL;
    inputs[1] = form->count == 1   ? operand_value(call->scope, call->node, value_number(0))
                : form->count == 2 ? function_number(call, at + 1, form->fallbacks[1])
                                   : either_parameter(call, at + 1, &bound->distribution.kind);
    if (!inputs[1])
        return NULL;
    bound->distribution.a = inputs[0]->number;
    bound->distribution.b = inputs[1]->number;
    bound->varies = inputs[0]->shape != SHAPE_SINGLE || inputs[1]->shape != SHAPE_SINGLE;
    return bound;
}

static Operand *bind_curve(const FunctionCall *call, Kernel kernel, double cost) {
    Operand *inputs[3] = {[2] = function_number(call, 0, NAN)};
    Bound *bound = inputs[2] ? bind_parameters(call, 1, inputs) : NULL;
    const Form *form = call->function->detail;
    if (!bound || !function_flag(call, 1 + form->count, &bound->upper))
        return NULL;
    size_t skipped = bound->varies ? 0 : 2;
    return operand_apply(call->scope, call->node, (Operation){kernel, bound, cost}, inputs + skipped,
                         3 - skipped);
}

static Operand *bind_d(const FunctionCall *call) {
    return bind_curve(call, densities, 40);
}

static Operand *bind_p(const FunctionCall *call) {
    return bind_curve(call, probabilities, 100);
}

static Operand *bind_q(const FunctionCall *call) {
    return bind_curve(call, quantiles, 500);
}

static Operand *bind_r(const FunctionCall *call) {
    const Scope *scope = call->scope;
    Operand *inputs[2];
    Bound *bound = bind_parameters(call, 0, inputs);
    if (!bound)
        return NULL;
    bound->key = random_bits(scope->random);
    DistributionKind kind = bound->distribution.kind;
    Operation operation = {draws, bound, kind == DISTRIBUTION_NORMAL || kind == DISTRIBUTION_UNIFORM ? 2 : 40,
                           scope->one_value || !scope->table ? SHAPE_SINGLE : SHAPE_ROW};
    return operand_apply(scope, call->node, operation, inputs, bound->varies ? 2 : 0);
}

/* clang-format off */
/* Name, kind, the number of parameters, how many must be given, the defaults of two, and their names. */
#define EACH_DISTRIBUTION(ROWS) \
    ROWS("norm",   NORMAL,      2, 0, 0, 1, "mean", "sd") \
    ROWS("unif",   UNIFORM,     2, 0, 0, 1, "min", "max") \
    ROWS("binom",  BINOMIAL,    2, 2, 0, 0, "size", "prob") \
    ROWS("pois",   POISSON,     1, 1, 0, 0, "lambda") \
    ROWS("t",      T,           1, 1, 0, 0, "df") \
    ROWS("chisq",  CHISQ,       1, 1, 0, 0, "df") \
    ROWS("f",      F,           2, 2, 0, 0, "df1", "df2") \
    ROWS("exp",    EXPONENTIAL, 1, 0, 1, 0, "rate") \
    ROWS("gamma",  GAMMA,       3, 1, 0, 1, "shape", "rate", "scale") \
    ROWS("beta",   BETA,        2, 2, 0, 0, "shape1", "shape2") \
    ROWS("nbinom", NEGBIN,      3, 1, 0, 0, "size", "prob", "mu")

#define FORM(kind, count, a, b) .detail = &(const Form){DISTRIBUTION_##kind, count, {a, b}}
#define RANDOM_ROW(name, kind, count, required, a, b, ...) \
    {"r" name, bind_r, {__VA_ARGS__}, required, FORM(kind, count, a, b)},
#define CURVE_ROWS(name, kind, count, required, a, b, ...) \
    {"d" name, bind_d, {"x", __VA_ARGS__}, (required) + 1, FORM(kind, count, a, b)}, \
    {"p" name, bind_p, {"q", __VA_ARGS__, "upper"}, (required) + 1, FORM(kind, count, a, b)}, \
    {"q" name, bind_q, {"p", __VA_ARGS__, "upper"}, (required) + 1, FORM(kind, count, a, b)},

const Function random_functions[] = {EACH_DISTRIBUTION(RANDOM_ROW) {0}};
const Function distribution_functions[] = {EACH_DISTRIBUTION(CURVE_ROWS) {0}};
/* clang-format on */
