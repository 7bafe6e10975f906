#include "base/text.h"
#include "command/call.h"
#include "frame/empty.h"
#include "stats/counts/cross_table.h"
#include "stats/counts/independence.h"
#include "stats/counts/tests.h"

static bool check_counts(const Call *call, const Node *node, const Column *counts) {
    for (size_t i = 0; i < counts->length; i++)
        if (counts->numbers[i] < 0 || isinf(counts->numbers[i]))
            return refuse_at(call->ctx, node->span,
                             "`%s` holds %s, which cannot be a count; give finite numbers from 0",
                             node_text(call->arena, node), NUMBER(counts->numbers[i]));
    return true;
}

static Counts *typed_counts(const Call *call, const Node *list) {
    if (call->argument_count > 1 || call_chooses_rows(call) || option_given(call, "weights") ||
        option_given(call, "by"))
        return refuse_null_at(
            call->ctx, list->span,
            "a typed table stands alone; remove any columns, `if`, `weights`, `by` and `data`");
    if (list->count == 0 || list->children[0]->kind != NODE_LIST)
        return refuse_null_at(call->ctx, list->span,
                              "a typed table is a list of rows; write it as `[[25, 6], [36, 21]]`");
    double *cells = NULL;
    size_t columns = 0;
    for (size_t row = 0; row < list->count; row++) {
        const Node *node = list->children[row];
        const Column *numbers = eval_number_list(&call->scope, node, "table");
        if (!numbers || !check_counts(call, node, numbers))
            return NULL;
        if (row == 0) {
            columns = numbers->length;
            cells = arena_array(call->ctx, call->result->arena, double, (list->count * columns));
        }
        if (!cells)
            return NULL;
        if (numbers->length != columns)
            return refuse_null_at(call->ctx, node->span,
                                  "row %zu has %zu count%s, but the first has %zu; give every row as many",
                                  row + 1, numbers->length, text_plural(numbers->length), columns);
        for (size_t column = 0; column < columns; column++)
            cells[column * list->count + row] = numbers->numbers[column];
    }
    return counts_of_cells(call->ctx, call->result->arena, cells, list->count, columns);
}

static Counts *counted_rows(const Call *call, const Column *expected) {
    const Table *factors = call_columns(call, ANY_TYPE);
    if (!factors || !table_require_values(call->ctx, factors))
        return NULL;
    if (factors->count == 0 || factors->count > MOST_FACTORS)
        return refuse_null(call->ctx,
                           "`table` takes one, two or three columns, not %zu; for more, use `loglin`",
                           factors->count);
    if (factors->count == 1 && call->argument_count > 1 && !choice_is_plural(call->arguments[1]))
        return refuse_null_at(call->ctx, call->arguments[1]->span, "`%s` is named twice; name it once",
                              table_name(factors, 0));
    const Node *node = option_node(call, "weights");
    const Column *weights = node ? eval_numbers(&call->scope, node, "weights") : NULL;
    if (node && (!weights || !check_counts(call, node, weights) ||
                 !column_require_values(call->ctx, weights, node_text(call->arena, node))))
        return NULL;
    const Column *first = factors->columns[0];
    bool every_level =
        expected && first->type == TYPE_FACTOR && expected->length == (size_t)first->levels->count;
    Counts *counts = counts_of_rows(call->ctx, call->result->arena, factors,
                                    weights ? weights->numbers : NULL, every_level);
    if (counts)
        result_dropped_from(call->result, counts->dropped, factors);
    return counts;
}

static bool set_shares(const Call *call, Counts *counts, const Column *expected) {
    Span span = option_span(call, "expected");
    if (counts->factor_count > 1)
        return !expected || refuse_at(call->ctx, span, "`expected` is for a table of one factor; remove it");
    if (expected && expected->length != counts->rows)
        return refuse_at(call->ctx, span,
                         "`%s` has %zu levels, but `expected` has %zu; give one for each level, in order",
                         counts->names[0], counts->rows, expected->length);
    double sum = expected ? 0 : (double)counts->rows;
    for (size_t i = 0; expected && i < counts->rows; i++)
        if (expected->numbers[i] <= 0 || isinf(sum += expected->numbers[i]))
            return refuse_at(call->ctx, span, "`expected` holds %s; give finite numbers above 0",
                             NUMBER(expected->numbers[i]));
    double *shares = arena_array(call->ctx, call->result->arena, double, counts->rows);
    for (size_t i = 0; shares && i < counts->rows; i++)
        shares[i] = (expected ? expected->numbers[i] : 1) / sum;
    return (counts->shares = shares);
}

static bool check_tests(const Call *call, const Counts *counts, CountTestOptions tests) {
    if (tests.exact && counts->factor_count != 2)
        return refuse_at(call->ctx, option_span(call, "exact"),
                         "`exact` is for a table of two factors; use `simulations=9999` instead");
    const char *option = tests.exact ? "exact" : tests.simulations ? "simulations" : NULL;
    return counts->whole || !option ||
           refuse_at(call->ctx, option_span(call, option),
                     "`%s` needs counts that are whole numbers; round them, or remove it", option);
}

static bool show_counts(const Call *call, const Counts *counts) {
    Context *ctx = call->ctx;
    Result *result = call->result;
    const char *const *names = counts->names;
    if (counts->factor_count == 1)
        result_heading(result, "Counts of %s", names[0]);
    else if (counts->factor_count == 2)
        result_heading(result, "Counts of %s by %s", names[0], names[1]);
    else
        result_heading(result, "Counts of %s by %s, within %s", names[0], names[1], names[2]);
    if (!result_table(result, "cells", counts_cells_table(ctx, counts)))
        return false;
    if (counts->factor_count == 1)
        return frequency_table_show(ctx, counts, result);
    return cross_table_show(ctx, counts, CROSS_COUNTS, result) &&
           (!option_given(call, "percent") ||
            cross_table_show(ctx, counts, (CrossContent)option_choice(call, "percent"), result)) &&
           (!option_flag(call, "residuals") || (cross_table_show(ctx, counts, CROSS_EXPECTED, result) &&
                                                cross_table_show(ctx, counts, CROSS_RESIDUALS, result)));
}

static bool run(Call *call) {
    const Node *shares = option_node(call, "expected");
    const Column *expected = shares ? eval_number_list(&call->scope, shares, "expected") : NULL;
    if (shares && !expected)
        return false;
    result_number(call->result, "dropped", 0);
    Counts *counts = call->arguments[0]->kind == NODE_LIST ? typed_counts(call, call->arguments[0])
                                                           : counted_rows(call, expected);
    CountTestOptions tests = {option_flag(call, "exact"), (size_t)option_number(call, "simulations"),
                              call->scope.random, option_number(call, "level"), option_given(call, "by")};
    if (!counts || !set_shares(call, counts, expected) || !check_tests(call, counts, tests))
        return false;
    Result *result = call->result;
    counts->level = tests.level;
    result->kind = &counts_kind;
    result->object = counts;
    result_number(result, "n", counts->marginal.total);
    if (!counts->whole)
        result_note(result, "Some counts are not whole numbers; the tests take them to be counts of cases.");
    return show_counts(call, counts) && counts_test(call->ctx, counts, tests, result);
}

static const Option options[] = {
    {"percent", OPTION_WORD, "also show percentages", .words = "row|column|total"},
    {"residuals", OPTION_FLAG, .summary = "also show expected counts and adjusted residuals"},
    {"expected", OPTION_EXPRESSION, .summary = "for one factor: each level's share, on any scale"},
    {"exact", OPTION_FLAG, .summary = "Fisher's exact test, for two factors"},
    {"simulations", OPTION_WHOLE, .summary = "random tables for a simulated p"},
    {0},
};

const Command table_command = {
    .name = "table",
    .usage = "A [B [C]]",
    .summary = "count by one, two or three factors, and test the counts",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | TABLE_OPTIONAL | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
