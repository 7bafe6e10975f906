#include "command/data/edit.h"

#include "lang/function.h"

void edit_note_condition(const Call *call) {
    size_t left_out = call->scope.table->rows - scope_rows(&call->scope);
    if (left_out)
        result_note(call->result, "The new table leaves out %s that `if` did not choose.",
                    edit_count(call, left_out, "row"));
}

const Table *edit_source(const Call *call) {
    edit_note_condition(call);
    g_autoptr(Table) chosen = table_take(call->ctx, call->scope.table, call->scope.rows);
    return table_keep(call->arena, table_unlabel(call->ctx, chosen));
}

Table *edit_other_table(const Call *call, const Node *name) {
    if (name->kind == NODE_VALUE && name->value.text && !names_find(call->scope.names, name->value.text))
        return refuse_null_at(call->ctx, name->span,
                              "`%s` takes the name of a table; first open the file with `other = use \"%s\"`",
                              call->statement->command->name, name->value.text);
    return table_keep(call->arena, table_unlabel(call->ctx, call_named_table(call, name)));
}

bool edit_give_labelled(Call *call, Table *table, const char *what) {
    const char *labels = call->scope.table->labels_name;
    size_t position = table_keep(call->arena, table) && labels ? table_find(table, labels) : NO_COLUMN;
    return call_give_table(
        call, position == NO_COLUMN ? table_ref(table) : table_label_by(call->ctx, table, position), what);
}

bool edit_forbid_condition(const Call *call, const char *why) {
    const Node *condition = call->statement->condition;
    return !condition ||
           refuse_at(call->ctx, condition->span, "`%s` %s", call->statement->command->name, why);
}

Choice edit_complement(const Call *call, const Table *table, Choice choice) {
    bool *chosen = arena_make(call->arena, bool, table->count);
    for (size_t i = 0; i < choice.count; i++)
        chosen[choice.at[i]] = true;
    Choice rest = {arena_make(call->arena, size_t, table->count), 0};
    for (size_t i = 0; i < table->count; i++)
        if (!chosen[i])
            rest.at[rest.count++] = i;
    return rest;
}

size_t edit_option_column(const Call *call, const Table *table, const char *option, const char *fallback) {
    const char *name = option_text(call, option);
    size_t position = name       ? table_require(call->ctx, table, name)
                      : fallback ? table_find(table, fallback)
                                 : NO_COLUMN;
    if (position == NO_COLUMN && name)
        context_place(call->ctx, option_span(call, option));
    else if (position == NO_COLUMN)
        refuse(call->ctx, "`%s` needs to know which column holds the %s; add `%s=COLUMN` after a comma",
               call->statement->command->name, option, option);
    return position;
}

const Column *edit_eval_in_groups(const Scope *scope, const Node *node) {
    const Column *cells = eval_column(scope, node);
    if (!cells || !scope->groups || scope->groups->ungrouped == 0)
        return cells;
    Grouping by = scope->groups->by;
    g_autoptr(Rows) rows = rows_new(scope->ctx, by.rows);
    for (size_t row = 0; rows && row < by.rows; row++)
        rows->at[row] = by.ids[row] < 0 ? NO_ROW : (Row)row;
    return rows ? column_keep(scope->arena, column_take(scope->ctx, cells, rows)) : NULL;
}

static bool has_dot(const Node *node) {
    bool found = node->kind == NODE_DOT;
    for (size_t i = 0; i < node->count && !found; i++)
        found = has_dot(node->children[i]);
    return found;
}

bool edit_share_calls(Call *call, const Node *node) {
    Scope *scope = &call->scope;
    if (!scope->known)
        scope->known = arena_own(call->arena, g_hash_table_new(NULL, NULL), g_hash_table_unref);
    const Function *function = node->kind == NODE_CALL ? function_find(node->name) : NULL;
    if (function && function->variadic && !has_dot(node)) {
        Random before = *scope->random;
        Operand *operand = eval_operand(scope, node);
        if (!operand)
            return false;
        bool draws = memcmp(&before, scope->random, sizeof before) != 0; /* then each column needs its own */
        *scope->random = before;
        if (!draws && operand->shape == SHAPE_ROW) {
            Column *column = operand_compute(scope, operand, SHAPE_ROW);
            g_hash_table_insert(scope->known, (Node *)node, column);
            return column;
        }
    }
    for (size_t i = 0; i < node->count; i++)
        if (!edit_share_calls(call, node->children[i]))
            return false;
    return true;
}

const char *edit_count(const Call *call, size_t count, const char *noun) {
    return arena_printf(call->arena, "%zu %s%s", count, noun, text_plural(count));
}
