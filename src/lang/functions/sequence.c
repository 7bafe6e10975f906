/* Functions that give each row a value from the other rows of its group. */
#include "lang/eval.h"
#include "lang/function.h"
#include "numeric/ranks.h"
#include "numeric/wide.h"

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

static Operand *bind_rank(const FunctionCall *call) {
    const Scope *scope = call->scope;
    const Column *x = function_column(call, 0, true);
    g_autoptr(Column) ranks = x ? column_new(scope->ctx, TYPE_NUMBER, x->length) : NULL;
    if (!ranks || !ranks_within(scope->ctx, scope_grouping(scope), x->numbers, ranks->numbers, NULL))
        return NULL;
    return operand_column(scope, call->node, SHAPE_ROW, g_steal_pointer(&ranks));
}

static Operand *bind_cumsum(const FunctionCall *call) {
    const Scope *scope = call->scope;
    const Column *x = function_column(call, 0, false);
    Grouping by = scope_grouping(scope);
    mem_auto Wide *totals = x ? mem_new0(scope->ctx, Wide, by.count) : NULL;
    Column *sums = totals ? column_new(scope->ctx, TYPE_NUMBER, by.rows) : NULL;
    for (size_t row = 0; sums && row < by.rows; row++) {
        int32_t group = by.ids ? by.ids[row] : 0;
        if (group >= 0)
            wide_accumulate(&totals[group], x->numbers[row]);
        sums->numbers[row] = group < 0 ? NAN : wide_value(totals[group]);
    }
    return operand_column(scope, call->node, SHAPE_ROW, sums);
}

/* For each row, the one `steps` before it in its group. */
static Rows *earlier_rows(Context *ctx, Grouping by, int64_t steps) {
    g_autoptr(Rows) order = by.ids ? groups_order(ctx, by) : NULL;
    Rows *earlier = order || !by.ids ? rows_new(ctx, by.rows) : NULL;
    if (!earlier)
        return NULL;
    memset(earlier->at, 0xff, by.rows * sizeof(Row)); /* NO_ROW */
    int64_t count = (int64_t)(order ? order->count : by.rows);
    for (int64_t at = MAX(steps, 0); at < count + MIN(steps, 0); at++) {
        Row row = rows_at(order, (size_t)at), from = rows_at(order, (size_t)(at - steps));
        if (!by.ids || by.ids[row] == by.ids[from])
            earlier->at[row] = from;
    }
    return earlier;
}

static Operand *bind_lag(const FunctionCall *call) {
    const Scope *scope = call->scope;
    double steps = 1;
    if (!scope_require_table(scope, call->node->span) ||
        (call->arguments[1] && !eval_whole(scope, call->arguments[1], "lag", -INT32_MAX, INT32_MAX, &steps)))
        return NULL;
    const Column *x = eval_column(scope, call->arguments[0]);
    g_autoptr(Rows) earlier = x ? earlier_rows(scope->ctx, scope_grouping(scope), (int64_t)steps) : NULL;
    return earlier ? operand_column(scope, call->node, SHAPE_ROW, column_take(scope->ctx, x, earlier)) : NULL;
}

const Function sequence_functions[] = {
    {"row", bind_row, .required = 0},
    {"rank", bind_rank, {"x"}, .required = 1},
    {"lag", bind_lag, {"x", "k"}, .required = 1},
    {"cumsum", bind_cumsum, {"x"}, .required = 1},
    {"scale", bind_scale, {"x"}, .required = 1},
    {"center", bind_center, {"x"}, .required = 1},
    {0},
};
