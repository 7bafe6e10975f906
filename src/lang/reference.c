#include "lang/reference.h"

#include "lang/eval.h"
#include "result/deferred.h"

Result *reference_result(const Scope *scope, const Node *name) {
    const char *word = node_word(name);
    if (!word)
        return refuse_null_at(scope->ctx, name->span, "the name of a result should come here, not `%s`",
                              node_text(scope->arena, name));
    const Binding *binding = names_find(scope->names, word);
    const Unfinished *unfinished = binding && binding->result ? binding->result->unfinished : NULL;
    if (binding && binding->result)
        return !unfinished || unfinished->complete(scope->ctx, binding->result) ? binding->result : NULL;
    if (binding)
        return refuse_null_at(scope->ctx, name->span,
                              "`%s` is a scalar, not a result or a table; `objects` lists those", word);
    Suggestion near = {.typed = word};
    names_suggest(scope->names, &near, false, true);
    return refuse_null_at(scope->ctx, name->span, "no result or table is named `%s`%s", word,
                          suggestion_text(&near, "; `NAME =` before a command names its result"));
}

GPtrArray *reference_parts(const Result *result) {
    GPtrArray *parts = g_ptr_array_new();
    for (size_t i = 0; i < result->table_count; i++)
        g_ptr_array_add(parts, (char *)result->tables[i].name);
    for (size_t i = 0; i < result->deferred_count; i++)
        g_ptr_array_add(parts, (char *)result->deferred[i].name);
    for (size_t i = 0; result->aligned && i < result->aligned->count; i++)
        g_ptr_array_add(parts, (char *)table_name(result->aligned, i));
    for (size_t i = 0; i < result->value_count; i++)
        g_ptr_array_add(parts, (char *)result->values[i].name);
    return parts;
}

static void *refuse_part(const Scope *scope, const Result *result, const Node *member, const char *wanted) {
    const char *name = member->children[0]->name;
    const Node *part = member->children[1];
    if (result->data && table_column(result->data, part->name))
        return refuse_null_at(scope->ctx, member->span,
                              "`%s` is a column of the table `%s`; write it alone, with the option data=%s",
                              part->name, name, name);
    g_autoptr(GPtrArray) parts = reference_parts(result);
    Suggestion near = {.typed = part->name};
    for (size_t i = 0; i < parts->len; i++)
        suggestion_offer(&near, parts->pdata[i]);
    if (near.best && text_equal(near.best, part->name))
        return refuse_null_at(scope->ctx, member->span, "`%s$%s` is not a %s; see it with `%s %s$%s`", name,
                              part->name, wanted, reference_is_column(scope, member) ? "list" : "print", name,
                              part->name);
    g_autofree char *list = text_list((const char *const *)parts->pdata, parts->len, "", "and");
    return refuse_null_at(
        scope->ctx, part->span, "`%s` has no %s `%s`%s", name, wanted, part->name,
        suggestion_text(&near, arena_printf(scope->arena, "; it has %s", parts->len ? list : "none")));
}

Table *reference_table(const Scope *scope, const Node *node) {
    const Node *name = node->kind == NODE_MEMBER ? node->children[0] : node;
    const Result *result = reference_result(scope, name);
    if (!result)
        return NULL;
    if (node->kind == NODE_MEMBER) {
        const DeferredTable *deferred = result_find_deferred(result, node->children[1]->name);
        if (deferred)
            return table_keep(scope->arena, deferred_make(scope->ctx, deferred));
        Table *table = result_find_table(result, node->children[1]->name);
        return table ? table : refuse_part(scope, result, node, "table");
    }
    if (result->data)
        return result->data;
    const char *first = result->table_count      ? result->tables[0].name
                        : result->deferred_count ? result->deferred[0].name
                                                 : NULL;
    return refuse_null_at(
        scope->ctx, node->span, "`%s` is a result of `%s`, not a table%s", node_word(name), result->command,
        first ? arena_printf(scope->arena, "; name one of its tables, as in %s$%s", node_word(name), first)
              : "");
}

static const Result *result_of(const Scope *scope, const Node *member) {
    return member->kind == NODE_MEMBER ? names_find_result(scope->names, member->children[0]->name) : NULL;
}

static const DeferredTable *deferred_of(const Scope *scope, const Node *member) {
    const Result *result = result_of(scope, member);
    return result ? result_find_deferred(result, member->children[1]->name) : NULL;
}

bool reference_is_column(const Scope *scope, const Node *member) {
    const Result *result = result_of(scope, member);
    return result && result->aligned && table_find(result->aligned, member->children[1]->name) != NO_COLUMN;
}

bool reference_is_table(const Scope *scope, const Node *member) {
    const Result *result = result_of(scope, member);
    return result && (result_find_table(result, member->children[1]->name) || deferred_of(scope, member));
}

/* The rows may be those of the result's own table, as when a model is fitted to counts that it made. */
static void *refuse_other_rows(const Scope *scope, const Node *member, const Result *result) {
    const char *name = member->children[0]->name;
    const char *way_out = arena_printf(scope->arena, "go back to the one that `%s` was made from", name);
    for (size_t i = 0; i < result->table_count; i++)
        if (result->tables[i].table->origin == result->aligned->origin)
            way_out = arena_printf(scope->arena, "open it with `use %s$%s`", name, result->tables[i].name);
    return refuse_null_at(scope->ctx, member->span, "`%s` belongs to the rows of another table; %s",
                          node_text(scope->arena, member), way_out);
}

static Operand *aligned_operand(const Scope *scope, const Node *member, const Result *result) {
    const Table *table = scope->table, *aligned = result->aligned;
    if (!table || !table_can_match(table, aligned))
        return refuse_other_rows(scope, member, result);
    const Column *column = table_column(aligned, member->children[1]->name);
    if (table->origin == aligned->origin && table->ids == aligned->ids && table->rows == aligned->rows)
        return operand_column(scope, member, SHAPE_ROW, column_take(scope->ctx, column, scope->rows));
    g_autoptr(Rows) matched = table_match_rows(scope->ctx, table, scope->rows, aligned);
    return matched ? operand_column(scope, member, SHAPE_ROW, column_take(scope->ctx, column, matched))
                   : NULL;
}

static bool find_row_by_key(const Scope *scope, const Node *cell, const Table *table, const char *key,
                            size_t *row) {
    const Column *keys = table->labels ? table->labels : table->columns[0];
    int32_t code = keys->levels ? levels_find(keys->levels, key) : NO_LEVEL;
    size_t found = 0;
    for (size_t i = 0; i < table->rows; i++) {
        const char *label = keys->levels ? NULL : value_label(column_value(keys, i), &(NumberText){0});
        if (keys->levels ? code != NO_LEVEL && keys->codes[i] == code : label && text_equal(label, key)) {
            *row = i;
            found++;
        }
    }
    if (found == 1)
        return true;
    Span span = cell->children[1]->span;
    const char *name = node_text(scope->arena, cell->children[0]);
    if (found > 1)
        return refuse_at(scope->ctx, span, "`%s` has %zu rows `%s`; give the row by its number", name, found,
                         key);
    Suggestion near = {.typed = key};
    if (keys->levels)
        levels_suggest(keys->levels, &near);
    return refuse_at(scope->ctx, span, "`%s` has no row `%s`%s", name, key,
                     suggestion_text(&near, "; a row is named by its first column"));
}

/* A position from 1 to `count`, as an index from 0. */
static bool index_of(const Scope *scope, const Node *cell, int which, double number, size_t count,
                     size_t *index) {
    if (!(number >= 1 && number <= (double)count && number == floor(number)))
        return refuse_at(
            scope->ctx, cell->children[which]->span, "`%s` has no %s %s; they are numbered from 1 to %zu",
            node_text(scope->arena, cell->children[0]), which == 1 ? "row" : "column", NUMBER(number), count);
    *index = (size_t)number - 1;
    return true;
}

/* A name that is no scalar stands for its own text here, as does one from a loop over columns. */
static bool eval_key(const Scope *scope, const Node *node, Value *key) {
    const Binding *binding = node->kind == NODE_NAME ? names_find(scope->names, node->name) : NULL;
    if (node->kind != NODE_NAME || (!node->quoted && binding && !binding->result))
        return eval_value(scope, node, key);
    *key = value_text(node->name);
    return true;
}

static Operand *cell_operand(const Scope *scope, const Node *cell) {
    const Node *member = cell->children[0];
    Value row_key, column_key;
    if (!eval_key(scope, cell->children[1], &row_key) || !eval_key(scope, cell->children[2], &column_key))
        return NULL;
    const Result *result = result_of(scope, member);
    double number;
    if (result && result->unfinished && row_key.text && column_key.text &&
        result->unfinished->peek(result, member->children[1]->name, row_key.text, column_key.text, &number))
        return operand_value(scope, cell, value_number(number));
    const DeferredTable *deferred = deferred_of(scope, member);
    const Table *table = deferred ? deferred->outline : reference_table(scope, member);
    size_t row = 0, position = 0;
    if (!table)
        return NULL;
    if (!column_key.text && !index_of(scope, cell, 2, column_key.number, table->count, &position))
        return NULL;
    if (column_key.text && (position = table_find(table, column_key.text)) == NO_COLUMN) {
        levels_require(scope->ctx, table->names, column_key.text, node_text(scope->arena, cell->children[0]),
                       "column");
        context_place(scope->ctx, cell->children[2]->span);
        return NULL;
    }
    if (row_key.text ? !find_row_by_key(scope, cell, table, row_key.text, &row)
                     : !index_of(scope, cell, 1, row_key.number, table->rows, &row))
        return NULL;
    return operand_value(scope, cell,
                         deferred ? deferred_value(deferred, row, position)
                                  : column_value(table->columns[position], row));
}

Operand *reference_operand(const Scope *scope, const Node *node) {
    if (node->kind == NODE_CELL)
        return cell_operand(scope, node);
    const Result *result = reference_result(scope, node->children[0]);
    if (!result)
        return NULL;
    const Value *value = result_find_value(result, node->children[1]->name);
    if (value)
        return operand_value(scope, node, *value);
    if (reference_is_column(scope, node))
        return aligned_operand(scope, node, result);
    return refuse_part(scope, result, node, "value");
}
