/* `print` and `scalar`: the commands that give one value. */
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
    const Result *named = node->kind == NODE_NAME ? names_find_result(call->scope.names, node->name) : NULL;
    if (named && !(table && table_column(table, node->name)))
        return print_result(call, named);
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
    if (runner_is_heard(call->runner))
        result_status(call->result, "%s = %s", name->name,
                      value.type == TYPE_NUMBER || value_missing(value)
                          ? ROUNDED(value.number, MAX(call->workspace->digits, 7))
                          : value_label(value, &(NumberText){0}));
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
