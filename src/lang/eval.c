#include "lang/eval.h"

#include "lang/choice.h"
#include "lang/function.h"
#include "lang/reference.h"

static const Column *column_named(const Scope *scope, const char *name) {
    return scope->table ? table_column(scope->table, name) : NULL;
}

static Operand *refuse_name(const Scope *scope, const Node *node, const Binding *binding) {
    const char *name = node->name;
    if (binding && binding->result)
        return refuse_null_at(
            scope->ctx, node->span, "`%s` is a %s, not a value; %s", name,
            binding->result->data ? "table" : "result",
            binding->result->data
                ? arena_printf(scope->arena, "make it current with `use %s`", name)
                : arena_printf(scope->arena, "`print %s` shows it, and %s$NAME is a part of it", name, name));
    Suggestion near = {.typed = name};
    for (size_t i = 0; scope->table && i < scope->table->count; i++)
        suggestion_offer(&near, table_name(scope->table, i));
    names_suggest(scope->names, &near, !node->quoted, false);
    if (g_ascii_strcasecmp(name, "true") == 0 || g_ascii_strcasecmp(name, "false") == 0)
        suggestion_offer(&near, g_ascii_tolower(*name) == 't' ? "true" : "false");
    const char *way_out =
        scope->table ? "; `describe` lists the columns, and text goes in quotes" : "; no table is open";
    return refuse_null_at(scope->ctx, node->span, "no column %s`%s`%s",
                          scope->table && scope->table->count ? "" : "or scalar ", name,
                          suggestion_text(&near, way_out));
}

static Operand *eval_name(const Scope *scope, const Node *node) {
    const char *name = node->name;
    const Column *column = column_named(scope, name);
    const Binding *binding = node->quoted ? NULL : names_find(scope->names, name);
    bool scalar = binding && !binding->result;
    if (column && scalar)
        return refuse_null_at(scope->ctx, node->span,
                              "%s is both a column and a scalar; write `%s` in backticks for the column, or "
                              "{%s} for the scalar",
                              name, name, name);
    if (column && !scope->rows)
        return operand_borrowing(scope, node, column);
    if (column)
        return operand_column(scope, node, SHAPE_ROW, column_take(scope->ctx, column, scope->rows));
    if (scalar)
        return operand_value(scope, node, binding->value);
    if (!node->quoted && (text_equal(name, "pi") || text_equal(name, "Inf")))
        return operand_value(scope, node, value_number(*name == 'p' ? G_PI : INFINITY));
    return refuse_name(scope, node, binding);
}

static Operand *eval_call(const Scope *scope, const Node *node) {
    const Column *known = scope->known ? g_hash_table_lookup(scope->known, node) : NULL;
    return known ? operand_column(scope, node, SHAPE_ROW, column_ref(known)) : function_call(scope, node);
}

Operand *eval_operand(const Scope *scope, const Node *node) {
    switch (node->kind) {
    case NODE_VALUE:
        return operand_value(scope, node, node->value);
    case NODE_NAME:
        return eval_name(scope, node);
    case NODE_DOT:
        if (scope->dot)
            return eval_name(scope, node_column(scope->arena, node->span, scope->dot));
        return refuse_null_at(scope->ctx, node->span,
                              "`.` stands for no column here; write the column's name");
    case NODE_BRACKETS:
        return eval_operand(scope, node->children[0]);
    case NODE_UNARY:
    case NODE_BINARY:
        return eval_operator(scope, node);
    case NODE_CALL:
        return eval_call(scope, node);
    case NODE_MEMBER:
    case NODE_CELL:
        return reference_operand(scope, node);
    case NODE_PAIR:
        return refuse_null_at(scope->ctx, node->span, "`=` cannot stand here; to compare, write `==`");
    default:
        return refuse_null_at(
            scope->ctx, node->span, "`%s` is %s, but one value or column should come here; %s",
            node_text(scope->arena, node), node->kind == NODE_LIST ? "a list" : "a choice of columns",
            node->kind == NODE_LIST ? "to test against several values, write x in [1, 2]"
                                    : "name one, or add them up with rowsum()");
    }
}

static bool refuse_varying(const Scope *scope, const Node *node) {
    const char *text = node_text(scope->arena, node);
    return refuse_at(
        scope->ctx, node->span,
        "`%s` has a value for each of %zu rows, but one value is needed; summarise it, as in mean(%s)", text,
        scope_rows(scope), node_code(scope->arena, node));
}

/* Its value has the given shape or, where one value is wanted and there is just one row, that row's. */
static Operand *eval_shaped(const Scope *scope, const Node *node, Shape shape, const char *numbers_for) {
    Operand *operand = eval_operand(scope, node);
    if (numbers_for)
        operand = operand_require_number(scope, operand, numbers_for);
    bool fits = !operand || operand->shape <= shape ||
                (shape == SHAPE_SINGLE && shape_length(scope, operand->shape) == 1);
    return fits || refuse_varying(scope, node) ? operand : NULL;
}

/* Works in an arena of its own, so that the columns made on the way are freed at once. */
static Column *compute(const Scope *outer, const Node *node, Shape shape, const char *numbers_for) {
    LOCAL_ARENA(arena);
    Scope scope = *outer;
    scope.arena = arena;
    scope.one_value = shape == SHAPE_SINGLE;
    Operand *operand = eval_shaped(&scope, node, shape, numbers_for);
    const Column *column = operand ? operand_compute(&scope, operand, MAX(shape, operand->shape)) : NULL;
    return column_keep(outer->arena, column_rescue(arena, column));
}

Column *eval_column(const Scope *scope, const Node *node) {
    const Column *named = node->kind == NODE_NAME && node->quoted ? column_named(scope, node->name) : NULL;
    if (named) /* as most of a model's variables are */
        return column_keep(scope->arena, column_take(scope->ctx, named, scope->rows));
    return compute(scope, node, SHAPE_ROW, NULL);
}

Column *eval_numbers(const Scope *scope, const Node *node, const char *user) {
    return compute(scope, node, SHAPE_ROW, user);
}

Column *eval_summary(const Scope *scope, const Node *node) {
    return compute(scope, node, shape_of_summary(scope), NULL);
}

bool eval_value(const Scope *scope, const Node *node, Value *value) {
    if (node->kind == NODE_VALUE) {
        *value = node->value;
        return true;
    }
    LOCAL_ARENA(arena);
    Scope inner = *scope;
    inner.arena = arena;
    inner.groups = NULL;
    inner.one_value = true;
    Operand *operand = eval_shaped(&inner, node, SHAPE_SINGLE, NULL);
    if (operand && !operand->column && !operand->kernel) {
        *value = (Value){operand->type, operand->number, NULL};
        return true;
    }
    const Column *column = operand ? operand_compute(&inner, operand, operand->shape) : NULL;
    if (!column)
        return false;
    *value = column_value(column_keep(scope->arena, column_rescue(arena, column)), 0);
    return true;
}

bool eval_number(const Scope *scope, const Node *node, const char *user, double *number) {
    Value value;
    if (!eval_value(scope, node, &value))
        return false;
    *number = value.number;
    return (value.type == TYPE_NUMBER && !isnan(value.number)) ||
           refuse_at(scope->ctx, node->span, "`%s` needs a number, but `%s` is %s", user,
                     node_text(scope->arena, node),
                     value_missing(value)      ? "missing"
                     : value.type == TYPE_DATE ? "a date"
                                               : "text");
}

bool eval_whole(const Scope *scope, const Node *node, const char *user, double low, double high,
                double *number) {
    if (!eval_number(scope, node, user, number))
        return false;
    return (*number == floor(*number) && *number >= low && *number <= high) ||
           refuse_at(scope->ctx, node->span, "`%s` needs a whole number from %s to %s, not %s", user,
                     NUMBER(low), NUMBER(high), NUMBER(*number));
}

static bool is_bare_word(const Scope *scope, const Node *node) {
    const Binding *binding = node->kind == NODE_NAME ? names_find(scope->names, node->name) : NULL;
    return node->kind == NODE_NAME &&
           (node->quoted || !binding || binding->result || column_named(scope, node->name));
}

const char *eval_text(const Scope *scope, const Node *node) {
    if (is_bare_word(scope, node))
        return node->name;
    Value value;
    if (!eval_value(scope, node, &value))
        return NULL;
    if (value_missing(value))
        return refuse_null_at(scope->ctx, node->span, "a text should come here, but `%s` is missing",
                              node_text(scope->arena, node));
    return arena_text(scope->arena, value_label(value, &(NumberText){0}));
}

Rows *eval_condition(const Scope *scope, const Node *node) {
    LOCAL_ARENA(arena);
    Scope inner = *scope;
    inner.arena = arena;
    const Column *holds = eval_column(&inner, node);
    if (holds && holds->type != TYPE_NUMBER)
        return refuse_null_at(scope->ctx, node->span,
                              "a condition is true or false, but `%s` is a %s; compare it, as in %s == \"a\"",
                              node_text(arena, node), type_name(holds->type), node_text(arena, node));
    g_autoptr(Rows) chosen = holds ? rows_where(scope->ctx, holds->numbers, holds->length) : NULL;
    return chosen ? rows_within(scope->ctx, scope->rows, chosen) : NULL;
}

static Column *eval_sequence(const Scope *scope, const Node *node) {
    static const Function sequence = {"seq", .parameters = {"from", "to", "by"}, .required = 2};
    const Node *arguments[MOST_PARAMETERS];
    double from, to, by = 1;
    if (!function_match(scope, node, &sequence, arguments) ||
        !eval_number(scope, arguments[0], "seq", &from) || !eval_number(scope, arguments[1], "seq", &to) ||
        (arguments[2] && !eval_number(scope, arguments[2], "seq", &by)))
        return NULL;
    if (!arguments[2] && to < from)
        by = -1;
    double steps = floor((to - from) / by + 1e-10);
    if (by == 0 || !(steps >= 0) || !isfinite(by))
        return refuse_null_at(scope->ctx, node->span, "steps of %s never lead from %s to %s; change the step",
                              NUMBER(by), NUMBER(from), NUMBER(to));
    Column *list =
        rows_allowed(scope->ctx, steps + 1) ? column_new(scope->ctx, TYPE_NUMBER, (size_t)steps + 1) : NULL;
    for (size_t i = 0; list && i < list->length; i++) {
        double value = from + (double)i * by;
        list->numbers[i] = by > 0 ? MIN(value, to) : MAX(value, to);
    }
    return column_keep(scope->arena, list);
}

/* In a list, `Inf` and `pi` are the constants. */
static bool is_listed_word(const Scope *scope, const Node *node) {
    return is_bare_word(scope, node) && (!(text_equal(node->name, "Inf") || text_equal(node->name, "pi")) ||
                                         column_named(scope, node->name));
}

Column *eval_list(const Scope *scope, const Node *node) {
    if (node_is_call(node, "seq"))
        return eval_sequence(scope, node);
    size_t count;
    const Node *const *items = list_items(&node, &count);
    Value *values = arena_make(scope->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        if (is_listed_word(scope, items[i]))
            values[i] = value_text(items[i]->name);
        else if (!eval_value(scope, items[i], &values[i]))
            return NULL;
    }
    return column_keep(scope->arena, column_of_values(scope->ctx, values, count, TYPE_NUMBER));
}

Column *eval_number_list(const Scope *scope, const Node *node, const char *user) {
    Column *list = eval_list(scope, node);
    if (list && (list->type != TYPE_NUMBER || column_count_missing(list) > 0))
        return refuse_null_at(scope->ctx, node->span,
                              "`%s` needs a list of numbers, such as [1, 2], not `%s`", user,
                              node_text(scope->arena, node));
    return list;
}

/* Whether the node has one value, which depends on the workspace or on the rows as a whole. */
static bool freezes_to_value(const Scope *scope, const Node *node) {
    if (node->kind == NODE_NAME) {
        const Binding *binding = names_find(scope->names, node->name);
        return !node->quoted && (!column_named(scope, node->name) || (binding && !binding->result));
    }
    if (node->kind == NODE_CALL)
        return function_find(node->name) && function_find(node->name)->one_for_all_rows;
    return node->kind == NODE_CELL || (node->kind == NODE_MEMBER && !reference_is_column(scope, node));
}

/* In another table, `sp*` or `a:e` could stand for other columns. */
static const Node *with_columns_named(const Scope *scope, const Node *call) {
    const Function *function = function_find(call->name);
    ChosenNodes chosen = {0};
    if (function && function->chooses &&
        !choice_spell_out(scope, call->children, call->count, function->chooses, call->name, &chosen))
        return NULL;
    if (chosen.count == 0)
        return call;
    Node *named = node_new(scope->arena, NODE_CALL, call->span, chosen.at, chosen.count);
    named->name = call->name;
    return named;
}

/* The argument for which a bare word stands for itself, or NULL. */
static const Node *worded_argument(const Scope *scope, const Node *call) {
    const Function *function = function_find(call->name);
    const Node *arguments[MOST_PARAMETERS];
    if (!function || !function->worded || !function_match(scope, call, function, arguments))
        return NULL;
    size_t at = 0;
    while (!text_equal(function->parameters[at], function->worded))
        at++;
    return arguments[at];
}

/* The key of a pair is a parameter's name or, in `recode`, a value that a bare word may give. */
static const Node *freeze_key(const Scope *scope, Arena *arena, const Node *call, const Node *key) {
    const Function *function = function_find(call->name);
    bool is_value = function && function->variadic && !function->parameters[0];
    return !is_value                  ? node_copy(arena, key)
           : is_bare_word(scope, key) ? node_value(arena, key->span, value_text(key->name))
                                      : eval_freeze(scope, arena, key);
}

/* A word becomes a text, which no later scalar or column can stand for. */
static const Node *freeze_part(const Scope *scope, Arena *arena, const Node *node, bool worded) {
    return worded && is_listed_word(scope, node) ? node_value(arena, node->span, value_text(node->name))
                                                 : eval_freeze(scope, arena, node);
}

static const Node *freeze_argument(const Scope *scope, Arena *arena, const Node *call, const Node *argument,
                                   const Node *worded) {
    if (argument->kind != NODE_PAIR)
        return freeze_part(scope, arena, argument, worded && argument == worded);
    Node *pair = node_rebuild(arena, argument, NULL);
    pair->children[0] = freeze_key(scope, arena, call, argument->children[0]);
    pair->children[1] =
        freeze_part(scope, arena, argument->children[1], worded && argument->children[1] == worded);
    return pair->children[0] && pair->children[1] ? pair : NULL;
}

const Node *eval_freeze(const Scope *scope, Arena *arena, const Node *node) {
    if (freezes_to_value(scope, node)) {
        Value value;
        return eval_value(scope, node, &value) ? node_value(arena, node->span, value) : NULL;
    }
    if (node->kind == NODE_MEMBER)
        return node_copy(arena, node);
    bool call = node->kind == NODE_CALL;
    const Node *worded = call ? worded_argument(scope, node) : NULL;
    if (scope->ctx->error.message || (call && !(node = with_columns_named(scope, node))))
        return NULL;
    Node *frozen = node_rebuild(arena, node, NULL);
    frozen->quoted = true;
    for (size_t i = 0; i < node->count; i++) {
        const Node *child = node->children[i];
        bool listed = node->kind == NODE_LIST || (node_is(node, OP_IN) && i == 1);
        frozen->children[i] = call ? freeze_argument(scope, arena, node, child, worded)
                              : node->kind == NODE_PAIR && i == 0 ? node_copy(arena, child)
                                                                  : freeze_part(scope, arena, child, listed);
        if (!frozen->children[i])
            return NULL;
    }
    return frozen;
}
