#include "numeric/sort.h"
#include "command/data/edit.h"

typedef struct {
    SortKey *keys;
    const char **descriptions;
    size_t count;
} Ordering;

/* Here a minus reverses the order, where in other choices of columns it leaves one out. */
static bool add_keys(const Call *call, const Node *node, Ordering *ordering) {
    bool falling = node->kind == NODE_UNARY && node->op == OP_SUBTRACT;
    if (node_is(node, OP_COLON) && node->children[0]->kind == NODE_UNARY) {
        falling = true;
        node = node_binary(call->arena, OP_COLON, node->children[0]->children[0], node->children[1]);
    } else if (falling) {
        node = node->children[0];
    }
    const Table *chosen = choice_table(&call->scope, &node, 1, ANY_TYPE, "sort");
    for (size_t i = 0; chosen && i < chosen->count; i++) {
        size_t count = ordering->count;
        const Column *column = chosen->columns[i];
        *arena_push(call->arena, ordering->keys, count) = (SortKey){column->numbers, column->codes, falling};
        *arena_push(call->arena, ordering->descriptions, ordering->count) =
            arena_printf(call->arena, "%s%s", table_name(chosen, i), falling ? " (falling)" : "");
    }
    return chosen;
}

static bool is_every_row(const Rows *order, size_t rows) {
    size_t row = 0;
    while (row < order->count && order->at[row] == row)
        row++;
    return row == rows;
}

static bool run(Call *call) {
    const Scope *scope = &call->scope;
    Ordering ordering = {0};
    for (size_t i = 0; i < call->argument_count; i++)
        if (!add_keys(call, call->arguments[i], &ordering))
            return false;
    g_autoptr(Rows) order = rows_new(call->ctx, scope_rows(scope));
    if (!order || !sort_rows(call->ctx, ordering.keys, ordering.count, order->count, order->at))
        return false;
    g_autoptr(Rows) rows = rows_within(call->ctx, scope->rows, order);
    if (!rows)
        return false;
    edit_note_condition(call);
    g_autofree char *list = text_list(ordering.descriptions, ordering.count, "", "and");
    return call_give_table(
        call, table_take(call->ctx, scope->table, is_every_row(rows, scope->table->rows) ? NULL : rows),
        arena_printf(call->arena, "Sorted by %s", list));
}

const Command sort_command = {
    .name = "sort",
    .usage = "COLUMNS",
    .summary = "put the rows in order; -x is from high to low",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .run = run,
};
