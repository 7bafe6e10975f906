/* Functions that give each row a value from the other rows of its group. */
#include "lang/eval.h"
#include "lang/function.h"

static void count_up(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = (double)(int32_t)(block->start + i + 1);
}

static Operand *bind_row(const FunctionCall *call) {
    const Scope *scope = call->scope;
    if (!scope_require_table(scope, call->node->span))
        return NULL;
    if (!scope->groups)
        return operand_apply(scope, call->node, (Operation){.kernel = count_up, .shape = SHAPE_ROW}, NULL, 0);
    Grouping by = scope->groups->by;
    double *seen = arena_array(scope->ctx, scope->arena, double, by.count);
    Column *numbers = seen ? column_new(scope->ctx, TYPE_NUMBER, by.rows) : NULL;
    for (size_t row = 0; numbers && row < by.rows; row++)
        numbers->numbers[row] = by.ids[row] < 0 ? NAN : ++seen[by.ids[row]];
    return operand_column(scope, call->node, SHAPE_ROW, numbers);
}

static void standardise(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = (block->in[0][i] - block->in[1][i]) / block->in[2][i];
}

static Operand *centred(const FunctionCall *call, bool scaled) {
    const Scope *scope = call->scope;
    Column *x = function_column(call, 0, false);
    Grouping by = scope_grouping(scope);
    g_autoptr(Column) means = x ? column_new(scope->ctx, TYPE_NUMBER, by.count) : NULL;
    g_autoptr(Column) sds = means ? column_filled(scope->ctx, value_number(1), by.count) : NULL;
    if (!sds || !grouped_means(scope->ctx, by, x->numbers, means->numbers, NULL) ||
        (scaled && !grouped_sds(scope->ctx, by, x->numbers, means->numbers, sds->numbers)))
        return NULL;
    Operand *inputs[] = {operand_column(scope, call->node, SHAPE_ROW, column_ref(x)),
                         operand_column(scope, call->node, shape_of_summary(scope), column_ref(means)),
                         operand_column(scope, call->node, shape_of_summary(scope), column_ref(sds))};
    return operand_apply(scope, call->node, (Operation){.kernel = standardise}, inputs, 3);
}

static Operand *bind_scale(const FunctionCall *call) {
    return centred(call, true);
}

static Operand *bind_center(const FunctionCall *call) {
    return centred(call, false);
}

const Function sequence_functions[] = {
    {"row", bind_row, .required = 0},
    {"scale", bind_scale, {"x"}, .required = 1},
    {"center", bind_center, {"x"}, .required = 1},
    {0},
};
