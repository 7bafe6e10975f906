/* Tests, and choices between values. */
#include "frame/factor.h"
#include "lang/eval.h"
#include "lang/function.h"

/* Text takes part in a choice as its place among the levels of all the alternatives: a factor's own levels in
 * their order, then any new texts. Where there are only texts, they are sorted. */
static Levels *alternative_levels(const Scope *scope, Operand *const *values, size_t count) {
    g_autoptr(Levels) levels = levels_new();
    for (int singles = 0; singles < 2; singles++) {
        bool only_texts = singles && levels->count == 0;
        for (size_t i = 0; i < count; i++) {
            const Levels *own =
                values[i]->type == TYPE_FACTOR && (values[i]->shape == SHAPE_SINGLE) == singles
                    ? values[i]->column->levels
                    : NULL;
            if (own && !levels_add_all(scope->ctx, levels, own))
                return NULL;
        }
        if (only_texts)
            return arena_own(scope->arena,
                             levels_sorted(scope->ctx, levels, arena_make(scope->arena, int32_t, count)),
                             levels_unref);
    }
    return arena_own(scope->arena, g_steal_pointer(&levels), levels_unref);
}

/* `values` are the alternatives. Their levels are merged as `append` would merge them. */
static Operand *factor_from_places(const Scope *scope, Operand *places, const Levels *levels,
                                   Operand *const *values, size_t count) {
    const Column *numbers = places ? operand_compute(scope, places, places->shape) : NULL;
    g_autoptr(Column) factor = numbers ? column_new_factor(scope->ctx, levels, numbers->length) : NULL;
    if (!factor)
        return NULL;
    for (size_t i = 0; i < factor->length; i++)
        factor->codes[i] = isnan(numbers->numbers[i]) ? NO_LEVEL : (int32_t)numbers->numbers[i];
    const Column *leader = NULL;
    for (size_t i = 0; i < count; i++) {
        if (values[i]->type != TYPE_FACTOR || values[i]->shape == SHAPE_SINGLE)
            continue;
        leader = leader ? leader : values[i]->column;
        if (!numerals_merge(scope->ctx, &factor->numerals, values[i]->column->numerals))
            return NULL;
    }
    factor->ordered = leader && leader->ordered;
    return operand_column(scope, places->node, places->shape,
                          factor_settle_levels(scope->ctx, factor, leader));
}

/* Runs a kernel that picks one of inputs[first...], which must have one type. */
static Operand *choose_among(const FunctionCall *call, Kernel kernel, Operand **inputs, size_t first,
                             size_t count) {
    const Scope *scope = call->scope;
    const Operand *typed = NULL;
    for (size_t i = first; i < count; i++) {
        if (!inputs[i])
            return NULL;
        if (typed && !operand_is_na(inputs[i]) && inputs[i]->type != typed->type)
            return refuse_null(scope->ctx,
                               "`%s` needs values of one type, but `%s` is a %s and `%s` a %s; convert one "
                               "with number(), text() or date()",
                               call->function->name, node_text(scope->arena, typed->node),
                               type_name(typed->type), node_text(scope->arena, inputs[i]->node),
                               type_name(inputs[i]->type));
        typed = operand_is_na(inputs[i]) ? typed : inputs[i];
    }
    ColumnType type = typed ? typed->type : TYPE_NUMBER;
    const Levels *levels =
        type == TYPE_FACTOR ? alternative_levels(scope, inputs + first, count - first) : NULL;
    Operand **numbers = arena_make(scope->arena, Operand *, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i < first || inputs[i]->type != TYPE_FACTOR ? inputs[i]
                     : levels                                    ? operand_places(scope, inputs[i], levels)
                                                                 : NULL;
    Operand *chosen =
        operand_apply(scope, call->node, (Operation){.kernel = kernel, .cost = 1}, numbers, count);
    if (chosen && type == TYPE_DATE)
        chosen->type = type;
    return levels ? factor_from_places(scope, chosen, levels, inputs + first, count - first) : chosen;
}

static void if_else(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        double test = block->in[0][i], yes = block->in[1][i], no = block->in[2][i];
        block->out[i] = isnan(test) ? NAN : test != 0 ? yes : no;
    }
}

static Operand *bind_ifelse(const FunctionCall *call) {
    Operand *inputs[3] = {function_number(call, 0, NAN)};
    for (size_t i = 1; i < 3 && inputs[i - 1]; i++)
        inputs[i] = eval_operand(call->scope, call->arguments[i]);
    return choose_among(call, if_else, inputs, 1, 3);
}

static void first_present(const KernelBlock *block) {
    for (size_t k = 0; k < block->in_count; k++)
        for (size_t i = 0; i < block->count; i++)
            block->out[i] = k == 0 || isnan(block->out[i]) ? block->in[k][i] : block->out[i];
}

static Operand *bind_coalesce(const FunctionCall *call) {
    Operand **inputs = arena_make(call->scope->arena, Operand *, call->node->count);
    for (size_t i = 0; i < call->node->count && (i == 0 || inputs[i - 1]); i++)
        inputs[i] = eval_operand(call->scope, call->node->children[i]);
    return choose_among(call, first_present, inputs, 0, call->node->count);
}

static void is_missing(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = isnan(block->in[0][i]) ? 1 : 0;
}

static Operand *bind_missing(const FunctionCall *call) {
    Operand *x = eval_operand(call->scope, call->arguments[0]);
    if (x && x->type == TYPE_FACTOR)
        x = operand_places(call->scope, x, x->column->levels);
    return operand_apply(call->scope, call->node, (Operation){.kernel = is_missing}, &x, 1);
}

static void is_near(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        double a = block->in[0][i], b = block->in[1][i], tolerance = block->in[2][i];
        block->out[i] = isnan(a) || isnan(b) || isnan(tolerance) ? NAN : a == b || fabs(a - b) <= tolerance;
    }
}

static Operand *bind_near(const FunctionCall *call) {
    Operand *inputs[] = {function_number(call, 0, NAN), function_number(call, 1, NAN),
                         function_number(call, 2, 1e-8)};
    return operand_apply(call->scope, call->node, (Operation){.kernel = is_near}, inputs, 3);
}

static Operand *bind_exists(const FunctionCall *call) {
    const Scope *scope = call->scope;
    const char *name = eval_text(scope, call->arguments[0]);
    if (!name)
        return NULL;
    bool exists = names_find(scope->names, name) || (scope->table && table_column(scope->table, name));
    return operand_value(scope, call->node, value_number(exists));
}

const Function logic_functions[] = {
    {"ifelse", bind_ifelse, {"test", "yes", "no"}, .required = 3},
    {"coalesce", bind_coalesce, .required = 1, .variadic = true},
    {"missing", bind_missing, {"x"}, .required = 1},
    {"near", bind_near, {"a", "b", "tolerance"}, .required = 2},
    {"exists", bind_exists, {"name"}, 1, .one_for_all_rows = true},
    {0},
};
