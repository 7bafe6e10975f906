/* `print`, `scalar` and `assert`: the commands that give one value. */
#include "command/call.h"
#include "lang/reference.h"
#include "result/deferred.h"

/* `print m` shows a result again. */
static bool print_result(Call *call, const Result *shown) {
    Result *result = call->result;
    if (shown->data)
        return result_show_table(result, "data", table_ref(shown->data),
                                 (TableStyle){.data = true, .most_rows = 20});
    result_take_remarks(result, shown);
    for (size_t i = 0; i < shown->value_count; i++)
        result_set(result, shown->values[i].name, shown->values[i].value);
    for (size_t i = 0; i < shown->table_count; i++)
        result_table(result, shown->tables[i].name, table_ref(shown->tables[i].table));
    for (size_t i = 0; i < shown->deferred_count; i++)
        result_defer_table(result, shown->deferred[i]);
    for (size_t i = 0; i < shown->block_count; i++)
        result_add_block(result, shown->blocks[i]);
    return true;
}

static bool run_print(Call *call) {
    const Node *node = node_bare(call->arguments[0]);
    const Table *table = call->scope.table;
    const Binding *binding = node->kind == NODE_NAME ? names_find(call->scope.names, node->name) : NULL;
    if (binding && binding->result && !(table && table_column(table, node->name)))
        return print_result(call, binding->result);
    if (reference_is_table(&call->scope, node))
        return result_show_table(call->result, arena_text(call->result->arena, node->children[1]->name),
                                 table_ref(reference_table(&call->scope, node)),
                                 (TableStyle){.own_units = true, .show_missing = true});
    Value value;
    if (!eval_value(&call->scope, node, &value))
        return false;
    result_set(call->result, "value", value);
    result_show_values(call->result, "{value+}");
    return true;
}

static bool run_scalar(Call *call) {
    const Node *name = call->arguments[0];
    if (name->kind != NODE_NAME)
        return refuse_at(call->ctx, name->span, "a scalar needs a name, as in `scalar k = 3`");
    Value value;
    if (!eval_value(&call->scope, call->statement->value, &value))
        return false;
    result_set(call->result, "value", value);
    names_set_scalar(&call->workspace->names, name->name, value, false);
    if (call->runner->sink && !call->runner->in_loop)
        result_status(call->result, "%s = %s", name->name,
                      value.type == TYPE_NUMBER || value_missing(value)
                          ? ROUNDED(value.number, MAX(call->workspace->digits, 7))
                          : value_label(value, &(NumberText){0}));
    return true;
}

/* "; `m$r2` is 0.93", where a comparison or `near` has one value on its left that the reader cannot see. */
static const char *what_was_found(const Call *call, const Node *condition) {
    const Node *test = node_bare(condition);
    bool compares =
        node_is_call(test, "near") ||
        (test->kind == NODE_BINARY && operator_precedence(test->op) == operator_precedence(OP_LESS));
    if (!compares || test->children[0]->kind == NODE_VALUE)
        return "";
    Value found;
    if (!eval_value(&call->scope, test->children[0], &found)) {
        context_recover(call->ctx);
        return "";
    }
    NumberText buffer;
    const char *label =
        found.type == TYPE_NUMBER ? number_rounded(&buffer, found.number, 10) : value_label(found, &buffer);
    return arena_printf(call->arena, "; `%s` is %s", node_text(call->arena, test->children[0]),
                        label ? label : "NA");
}

/* A condition on rows must hold in all of them. */
static bool run_assert(Call *call) {
    const Node *node = call->arguments[0];
    Scope scope = call->scope;
    scope.one_value = true;
    Random before = *scope.random;
    Operand *condition = operand_require_number(&scope, eval_operand(&scope, node), "assert");
    const Column *holds = condition ? operand_compute(&scope, condition, condition->shape) : NULL;
    if (!holds)
        return false;
    for (size_t i = 0; i < holds->length; i++) {
        if (fabs(holds->numbers[i]) > 0)
            continue;
        if (option_given(call, "message"))
            return refuse_at(call->ctx, node->span, "%s", option_text(call, "message"));
        *scope.random = before; /* so that any draw is the one that failed */
        const char *detail = condition->shape == SHAPE_ROW
                                 ? arena_printf(call->arena, " in row %u", rows_at(scope.rows, i) + 1)
                                 : what_was_found(call, node);
        return refuse_at(call->ctx, node->span, "the assertion `%s` is %s%s", node_text(call->arena, node),
                         isnan(holds->numbers[i]) ? "missing" : "false", detail);
    }
    result_number(call->result, "value", 1);
    return true;
}

const Command print_command = {
    .name = "print",
    .usage = "EXPRESSION",
    .summary = "work out a value, or show a result again",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .run = run_print,
};

const Command scalar_command = {
    .name = "scalar",
    .usage = "NAME = EXPRESSION",
    .summary = "keep one value under a name",
    .syntax = SYNTAX_ASSIGNMENT,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .run = run_scalar,
};

static const Option assert_options[] = {
    {"message", OPTION_TEXT, .summary = "what to say if it fails"},
    {0},
};

const Command assert_command = {
    .name = "assert",
    .usage = "CONDITION",
    .summary = "fail unless a condition is true",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = assert_options,
    .run = run_assert,
};
