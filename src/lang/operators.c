/* Arithmetic, comparisons and R's three-valued logic. */
#include "base/date.h"
#include "base/simd.h"
#include "lang/eval.h"
#include "numeric/sort.h"

#include <stdlib.h>

#define BINARY_KERNEL(name, expression)                                                                      \
    VECTORISED static void name(const KernelBlock *block) {                                                  \
        const double *left = block->in[0], *right = block->in[block->in_count - 1];                          \
        double *out = block->out;                                                                            \
        size_t count = block->count;                                                                         \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) {                                             \
            double a = left[i], b = right[i];                                                                \
            out[i] = (expression);                                                                           \
        }                                                                                                    \
    }

#define TRUTH(condition) (isunordered(a, b) ? NAN : (condition) ? 1.0 : 0.0)

static bool is_small_whole(double x) {
    return fabs(x) < 0x1p52 && x == (double)(int64_t)x;
}

/* With the sign of the divisor. Whole numbers divide several times as fast as fmod does. */
static double modulo(double a, double b) {
    double rest =
        is_small_whole(a) && is_small_whole(b) && b != 0 ? (double)((int64_t)a % (int64_t)b) : fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest + 0.0;
}

BINARY_KERNEL(add, a + b)
BINARY_KERNEL(subtract, a - b)
BINARY_KERNEL(multiply, (a) * (b))
BINARY_KERNEL(divide, a / b)
BINARY_KERNEL(remainder_of, modulo(a, b))
BINARY_KERNEL(power, pow(a, b))
BINARY_KERNEL(equal, TRUTH(a == b))
BINARY_KERNEL(unequal, TRUTH(a != b))
BINARY_KERNEL(less, TRUTH(a < b))
BINARY_KERNEL(less_equal, TRUTH(a <= b))
BINARY_KERNEL(greater, TRUTH(a > b))
BINARY_KERNEL(greater_equal, TRUTH(a >= b))
BINARY_KERNEL(both, a == 0 || b == 0 ? 0.0 : TRUTH(true))
BINARY_KERNEL(either, fabs(a) > 0 || fabs(b) > 0 ? 1.0 : TRUTH(false))
/* With one input, a and b are the same. */
BINARY_KERNEL(opposite, TRUTH(a == 0))
BINARY_KERNEL(negate, ((void)b, -a))
BINARY_KERNEL(within_calendar, date_in_calendar(a) ? b : NAN)

static const Kernel kernels[OP_COUNT] = {
    [OP_ADD] = add,
    [OP_SUBTRACT] = subtract,
    [OP_MULTIPLY] = multiply,
    [OP_DIVIDE] = divide,
    [OP_MODULO] = remainder_of,
    [OP_POWER] = power,
    [OP_EQUAL] = equal,
    [OP_UNEQUAL] = unequal,
    [OP_LESS] = less,
    [OP_LESS_EQUAL] = less_equal,
    [OP_GREATER] = greater,
    [OP_GREATER_EQUAL] = greater_equal,
    [OP_AND] = both,
    [OP_OR] = either,
};

static Operand *apply(const Scope *scope, const Node *node, Operand *left, Operand *right) {
    if (node->op == OP_POWER && right && right->shape == SHAPE_SINGLE && right->number == 2)
        return operand_apply(scope, node, (Operation){.kernel = multiply}, &left, 1);
    Operation operation = {.kernel = kernels[node->op],
                           .cost = node->op == OP_POWER || node->op == OP_MODULO ? 15 : 0};
    return operand_apply(scope, node, operation, (Operand *[]){left, right}, 2);
}

static Operand *eval_unary(const Scope *scope, const Node *node) {
    Operand *operand =
        operand_require_number(scope, eval_operand(scope, node->children[0]), operator_text(node->op));
    if (node->op == OP_ADD)
        return operand;
    return operand_apply(scope, node, (Operation){.kernel = node->op == OP_NOT ? opposite : negate}, &operand,
                         1);
}

static Operand *eval_arithmetic(const Scope *scope, const Node *node, Operand *left, Operand *right) {
    int dates = (left->type == TYPE_DATE) + (right->type == TYPE_DATE);
    bool date_arithmetic =
        (node->op == OP_ADD && dates == 1) || (node->op == OP_SUBTRACT && left->type == TYPE_DATE);
    const char *user = operator_text(node->op);
    Operand *sides[] = {left, right};
    for (int i = 0; i < 2; i++)
        if (!(date_arithmetic && sides[i]->type == TYPE_DATE) &&
            !operand_require_number(scope, sides[i], user))
            return NULL;
    Operand *result = apply(scope, node, left, right);
    if (dates == 1 &&
        (result = operand_apply(scope, node, (Operation){.kernel = within_calendar}, &result, 1)))
        result->type = TYPE_DATE;
    return result;
}

/* Text beside a date is read as a date, and a single number beside a factor as the label that it would have.
 */
static Operand *like_the_other(const Scope *scope, Operand *operand, const Operand *other) {
    if (operand->shape != SHAPE_SINGLE || operand->type == other->type)
        return operand;
    if (other->type == TYPE_FACTOR && other->shape != SHAPE_SINGLE) {
        const char *label = value_label((Value){operand->type, operand->number, NULL}, &(NumberText){0});
        return operand_value(scope, operand->node, value_text(label));
    }
    if (operand_is_na(operand))
        return operand_value(scope, operand->node, (Value){other->type, NAN, NULL});
    const char *text = operand->type == TYPE_FACTOR ? column_value(operand->column, 0).text : NULL;
    if (text && other->type == TYPE_DATE && !isnan(date_parse(text)))
        return operand_value(scope, operand->node, (Value){TYPE_DATE, date_parse(text), NULL});
    return operand;
}

/* Factors are compared by their places among the levels of one of them. */
static Operand *places_among(const Scope *scope, const Operand *factor, const Levels *levels, bool ordered) {
    const Levels *own = factor->column->levels;
    for (int32_t code = 0; ordered && own != levels && code < own->count; code++)
        if (levels_find(levels, levels_text(own, code)) == NO_LEVEL)
            return refuse_null_at(scope->ctx, factor->node->span,
                                  "`%s` is not one of the levels compared, so it has no place in their "
                                  "order; use number() to compare by value",
                                  levels_text(own, code));
    return operand_places(scope, factor, levels);
}

static Operand *eval_comparison(const Scope *scope, const Node *node, Operand *left, Operand *right) {
    bool ordered = node->op != OP_EQUAL && node->op != OP_UNEQUAL;
    if (!ordered || (left->type != TYPE_FACTOR && right->type != TYPE_FACTOR) || left->type == TYPE_DATE ||
        right->type == TYPE_DATE)
        if (!(left = like_the_other(scope, left, right)) || !(right = like_the_other(scope, right, left)))
            return NULL;
    if (left->type != right->type)
        return refuse_null_at(
            scope->ctx, node->span,
            "`%s` (%s) cannot be compared with `%s` (%s); convert one with number(), text() or date()",
            node_text(scope->arena, left->node), type_name(left->type), node_text(scope->arena, right->node),
            right->type == TYPE_FACTOR && right->shape == SHAPE_SINGLE ? "text" : type_name(right->type));
    if (left->type != TYPE_FACTOR)
        return apply(scope, node, left, right);
    const Levels *levels = (left->shape >= right->shape ? left : right)->column->levels;
    return apply(scope, node, places_among(scope, left, levels, ordered),
                 places_among(scope, right, levels, ordered));
}

static void among(const KernelBlock *block) {
    const Column *sorted = block->detail;
    for (size_t i = 0; i < block->count; i++) {
        double value = block->in[0][i];
        block->out[i] = isnan(value) ? NAN
                                     : bsearch(&value, sorted->numbers, sorted->length, sizeof value,
                                               compare_doubles) != NULL;
    }
}

static Operand *factor_in_list(const Scope *scope, const Node *node, const Operand *factor,
                               const Column *list) {
    if (!(factor = operand_thinned(scope, factor)))
        return NULL;
    const Levels *levels = factor->column->levels;
    double *listed = arena_array(scope->ctx, scope->arena, double, (size_t)levels->count);
    for (size_t i = 0; listed && i < list->length; i++) {
        const char *label = value_label(column_value(list, i), &(NumberText){0});
        int32_t code = label ? levels_find(levels, label) : NO_LEVEL;
        if (code != NO_LEVEL)
            listed[code] = 1;
    }
    return listed ? operand_look_up(scope, node, factor, listed) : NULL;
}

static Operand *eval_membership(const Scope *scope, const Node *node) {
    Operand *operand = eval_operand(scope, node->children[0]);
    const Column *list = operand ? eval_list(scope, node->children[1]) : NULL;
    if (!list || operand_is_na(operand))
        return list ? operand : NULL;
    if (operand->type == TYPE_FACTOR)
        return factor_in_list(scope, node, operand, list);
    Column *sorted = column_keep(scope->arena, column_new(scope->ctx, operand->type, list->length));
    if (!sorted)
        return NULL;
    sorted->length = 0;
    for (size_t i = 0; i < list->length; i++) {
        Value item = column_value(list, i);
        double number = item.text && operand->type == TYPE_DATE ? date_parse(item.text)
                        : item.type == operand->type            ? item.number
                                                                : NAN;
        if (!isnan(number))
            sorted->numbers[sorted->length++] = number;
        else if (!value_missing(item))
            return refuse_null_at(scope->ctx, node->children[1]->span,
                                  "`%s` is a %s, but the list holds `%s`; list %ss",
                                  node_text(scope->arena, operand->node), type_name(operand->type),
                                  value_label(item, &(NumberText){0}), type_name(operand->type));
    }
    qsort(sorted->numbers, sorted->length, sizeof(double), compare_doubles);
    return operand_apply(scope, node, (Operation){.kernel = among, .detail = sorted, .cost = 10}, &operand,
                         1);
}

Operand *eval_operator(const Scope *scope, const Node *node) {
    if (node->op == OP_TILDE || node->op == OP_COLON)
        return refuse_null_at(
            scope->ctx, node->span, "`%s` belongs in a formula%s, not in an expression",
            operator_text(node->op),
            node->op == OP_COLON ? " or a choice of columns (for a list of numbers, write seq(1, 9))" : "");
    if (node->kind == NODE_UNARY)
        return eval_unary(scope, node);
    if (node->op == OP_IN || node->op == OP_NESTED_IN)
        return eval_membership(scope, node);
    Operand *left = eval_operand(scope, node->children[0]);
    Operand *right = left ? eval_operand(scope, node->children[1]) : NULL;
    if (!right)
        return NULL;
    bool comparison = operator_precedence(node->op) == operator_precedence(OP_EQUAL);
    return comparison ? eval_comparison(scope, node, left, right) : eval_arithmetic(scope, node, left, right);
}
