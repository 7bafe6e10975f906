/* Summaries of a column, within the scope's groups. Missing values are skipped. */
#include "lang/eval.h"
#include "lang/function.h"

typedef struct {
    bool (*compute)(const FunctionCall *call, Grouping by, const double *x, double *out);
    bool keeps_dates; /* the summary of dates is a date */
} Summary;

static double *group_array(const FunctionCall *call, Grouping by) {
    return arena_array(call->scope->ctx, call->scope->arena, double, by.count);
}

static bool sum(const FunctionCall *call, Grouping by, const double *x, double *out) {
    return grouped_sums(call->scope->ctx, by, x, out, NULL);
}

static bool mean(const FunctionCall *call, Grouping by, const double *x, double *out) {
    return grouped_means(call->scope->ctx, by, x, out, NULL);
}

static bool sd(const FunctionCall *call, Grouping by, const double *x, double *out) {
    return grouped_spreads(call->scope->ctx, by, x, false, out);
}

static bool variance(const FunctionCall *call, Grouping by, const double *x, double *out) {
    return grouped_spreads(call->scope->ctx, by, x, true, out);
}

static bool lowest(const FunctionCall *call, Grouping by, const double *x, double *out) {
    double *highs = group_array(call, by);
    return highs && grouped_extremes(call->scope->ctx, by, x, out, highs);
}

static bool highest(const FunctionCall *call, Grouping by, const double *x, double *out) {
    double *lows = group_array(call, by);
    return lows && grouped_extremes(call->scope->ctx, by, x, lows, out);
}

static bool quantile(const FunctionCall *call, Grouping by, const double *x, double *out) {
    double probability = 0.5;
    if (call->arguments[1] && !eval_number(call->scope, call->arguments[1], "quantile", &probability))
        return false;
    if (probability < 0 || probability > 1)
        return refuse(call->scope->ctx, "`quantile` needs a probability from 0 to 1, not %s",
                      NUMBER(probability));
    return grouped_quantiles(call->scope->ctx, by, x, &probability, 1, &out);
}

/* Runs `work` in an arena of its own, so that the rows' values are let go as soon as they are summed up. */
static Operand *summarise(const FunctionCall *call, Column *(*work)(const FunctionCall *call, Grouping by)) {
    LOCAL_ARENA(scratch);
    Scope scope = *call->scope;
    scope.arena = scratch;
    FunctionCall inner = *call;
    inner.scope = &scope;
    return operand_column(call->scope, call->node, shape_of_summary(&scope),
                          work(&inner, scope_grouping(&scope)));
}

static Column *of_one_column(const FunctionCall *call, Grouping by) {
    const Summary *summary = call->function->detail;
    const Column *x = function_column(call, 0, summary->keeps_dates);
    g_autoptr(Column) out = x ? column_new(call->scope->ctx, x->type, by.count) : NULL;
    return out && summary->compute(call, by, x->numbers, out->numbers) ? g_steal_pointer(&out) : NULL;
}

static Column *correlations(const FunctionCall *call, Grouping by) {
    Context *ctx = call->scope->ctx;
    const Column *x = function_column(call, 0, true);
    const Column *y = x ? function_column(call, 1, true) : NULL;
    g_autoptr(Column) out = y ? column_new(ctx, TYPE_NUMBER, by.count) : NULL;
    return out && grouped_correlations(ctx, by, x->numbers, y->numbers, out->numbers) ? g_steal_pointer(&out)
                                                                                      : NULL;
}

static Column *counts_of_values(const FunctionCall *call, Grouping by) {
    Scope scope = *call->scope;
    scope.one_value = false;
    const Column *x = call->arguments[0]
                          ? operand_compute(&scope, eval_operand(&scope, call->arguments[0]), SHAPE_ROW)
                          : NULL;
    if ((call->arguments[0] && !x) || !scope_require_table(&scope, call->node->span))
        return NULL;
    Column *counts = column_new(scope.ctx, TYPE_NUMBER, by.count);
    for (size_t group = 0; counts && group < by.count; group++)
        counts->numbers[group] = (double)(scope.groups ? scope.groups->sizes[group] : by.rows);
    for (size_t row = 0; counts && x && row < by.rows; row++)
        if (column_missing(x, row) && (!by.ids || by.ids[row] >= 0))
            counts->numbers[by.ids ? by.ids[row] : 0]--;
    return counts;
}

static Operand *bind_summary(const FunctionCall *call) {
    return summarise(call, of_one_column);
}

static Operand *bind_correlation(const FunctionCall *call) {
    return summarise(call, correlations);
}

static Operand *bind_count(const FunctionCall *call) {
    return summarise(call, counts_of_values);
}

#define SUMMARY(name, ...)                                                                                   \
    {                                                                                                        \
        name, bind_summary, {"x"}, 1, .one_for_all_rows = true, .detail = &(const Summary) {                 \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

const Function summary_functions[] = {
    {"n", bind_count, {"x"}, .one_for_all_rows = true},
    SUMMARY("sum", sum, false),
    SUMMARY("mean", mean, true),
    SUMMARY("median", quantile, true),
    SUMMARY("sd", sd, false),
    SUMMARY("var", variance, false),
    SUMMARY("min", lowest, true),
    SUMMARY("max", highest, true),
    {"quantile",
     bind_summary,
     {"x", "p"},
     2,
     .one_for_all_rows = true,
     .detail = &(const Summary){quantile, true}},
    {"cor", bind_correlation, {"x", "y"}, 2, .one_for_all_rows = true},
    {0},
};
