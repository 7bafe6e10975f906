#include "lang/choice.h"

#include "lang/eval.h"

typedef struct {
    const Scope *scope;
    Choice choice;
    bool *chosen;
} Chooser;

static bool is_exclusion(const Node *node) {
    return node->kind == NODE_UNARY && node->op == OP_SUBTRACT;
}

bool choice_is_plural(const Node *node) {
    return node->kind == NODE_PATTERN || node->kind == NODE_LIST || node_is(node, OP_COLON) ||
           is_exclusion(node);
}

static size_t position_of(const Scope *scope, const Node *node) {
    const char *name = node_word(node);
    bool unknown = name && !table_column(scope->table, name);
    const Result *result = unknown ? names_find_result(scope->names, name) : NULL;
    if (result && result->data)
        refuse(scope->ctx, "`%s` is a table, not a column; give it as the option data=%s", name, name);
    else if (result)
        refuse(scope->ctx, "`%s` is a result, not a column; `print %s` shows it", name, name);
    else if (unknown && g_ascii_strcasecmp(name, "by") == 0)
        refuse(scope->ctx, "no column `%s`; groups go in a formula, `y ~ g`, or an option, `, by=g`", name);
    else if (unknown && g_ascii_strcasecmp(name, "where") == 0)
        refuse(scope->ctx, "no column `%s`; rows are chosen with `if`, as in `list if x > 0`", name);
    size_t position = name ? table_require(scope->ctx, scope->table, name) : NO_COLUMN;
    if (!name)
        refuse(scope->ctx, "`%s` is not a column; choose columns as `a b`, `a:e`, `sp*` or `-id`%s",
               node_text(scope->arena, node),
               node->kind == NODE_VALUE ? ", with backticks round a name that is a number" : "");
    if (position == NO_COLUMN)
        context_place(scope->ctx, node->span);
    return position;
}

static bool check_type(const Scope *scope, Span span, const char *name, const Column *column, unsigned suits,
                       const char *user) {
    return suits & TYPE_BIT(column->type) ||
           refuse_at(scope->ctx, span, "`%s` cannot use `%s`, which is a %s; %s", user, name,
                     type_name(column->type),
                     column->mixed ? "number() reads it, making its stray text missing" : "leave it out");
}

static void mark(Chooser *chooser, size_t position, bool wanted) {
    if (wanted && !chooser->chosen[position])
        *arena_push(chooser->scope->arena, chooser->choice.at, chooser->choice.count) = position;
    chooser->chosen[position] = wanted;
}

static bool choose_pattern(Chooser *chooser, const Node *node, bool wanted) {
    const Table *table = chooser->scope->table;
    g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(node->name);
    bool any = false;
    for (size_t i = 0; i < table->count; i++)
        if (g_pattern_spec_match_string(pattern, table_name(table, i))) {
            any = true;
            mark(chooser, i, wanted);
        }
    return any || refuse_at(chooser->scope->ctx, node->span,
                            "no column matches `%s`; `describe` lists the columns", node->name);
}

static bool choose(Chooser *chooser, const Node *node, bool wanted) {
    node = node_bare(node);
    if (is_exclusion(node))
        return choose(chooser, node->children[0], false);
    if (node->kind == NODE_PATTERN)
        return choose_pattern(chooser, node, wanted);
    if (node->kind == NODE_LIST) {
        for (size_t i = 0; i < node->count; i++)
            if (!choose(chooser, node->children[i], wanted))
                return false;
        return true;
    }
    const Node *first = node_is(node, OP_COLON) ? node->children[0] : node;
    if (is_exclusion(first)) { /* -a:e, where the minus binds tighter */
        first = first->children[0];
        wanted = false;
    }
    size_t from = position_of(chooser->scope, first);
    size_t to =
        from != NO_COLUMN && node_is(node, OP_COLON) ? position_of(chooser->scope, node->children[1]) : from;
    if (to == NO_COLUMN)
        return false;
    for (size_t at = from; at != to; at = at < to ? at + 1 : at - 1)
        mark(chooser, at, wanted);
    mark(chooser, to, wanted);
    return true;
}

static bool starts_by_excluding(const Node *node) {
    if ((node->kind == NODE_LIST && node->count > 0) || node_is(node, OP_COLON))
        return starts_by_excluding(node->children[0]);
    return is_exclusion(node);
}

bool choice_resolve(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                    const char *user, Choice *choice) {
    if (!scope_require_table(scope, NO_SPAN))
        return false;
    const Table *table = scope->table;
    Chooser chooser = {scope, {0}, arena_make(scope->arena, bool, table->count)};
    if (count == 0 || starts_by_excluding(nodes[0]))
        for (size_t i = 0; i < table->count; i++)
            mark(&chooser, i, suits & TYPE_BIT(table->columns[i]->type));
    for (size_t i = 0; i < count; i++)
        if (!choose(&chooser, nodes[i], true))
            return false;
    /* Types are checked only now, so that `a:e -c` may step over a factor. */
    *choice = (Choice){chooser.choice.at, 0};
    for (size_t i = 0; i < chooser.choice.count; i++) {
        size_t position = chooser.choice.at[i];
        if (!chooser.chosen[position])
            continue;
        Span span = count ? (Span){nodes[0]->span.start, nodes[count - 1]->span.end} : NO_SPAN;
        if (!check_type(scope, span, table_name(table, position), table->columns[position], suits, user))
            return false;
        chooser.chosen[position] = false;
        choice->at[choice->count++] = position;
    }
    return true;
}

static bool is_expression(const Scope *scope, const Node *node) {
    const char *name = node_word(node);
    const Table *table = scope->table;
    if (name)
        return table && table->labels && table_column(table, name) == table->labels &&
               node->kind == NODE_NAME;
    return !choice_is_plural(node) && node->kind != NODE_VALUE;
}

static bool add_chosen(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                       const char *user, ChosenNodes *chosen) {
    Choice choice;
    if (!choice_resolve(scope, nodes, count, suits, user, &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        *arena_push(scope->arena, chosen->at, chosen->count) = node_column(
            scope->arena, count ? nodes[0]->span : NO_SPAN, table_name(scope->table, choice.at[i]));
    return true;
}

bool choice_spell_out(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                      const char *user, ChosenNodes *chosen) {
    *chosen = (ChosenNodes){0};
    if (count == 0)
        return add_chosen(scope, NULL, 0, suits, user, chosen);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start; end < count && !is_expression(scope, nodes[end]);)
            end++;
        if (end == start)
            *arena_push(scope->arena, chosen->at, chosen->count) = nodes[end++];
        else if (!add_chosen(scope, nodes + start, end - start, suits, user, chosen))
            return false;
    }
    return true;
}

Table *choice_table(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                    const char *user) {
    ChosenNodes chosen;
    if (!scope_require_table(scope, NO_SPAN) || !choice_spell_out(scope, nodes, count, suits, user, &chosen))
        return NULL;
    Table *table = table_keep(scope->arena, table_on_rows(scope->ctx, scope->table, scope->rows));
    for (size_t i = 0; table && i < chosen.count; i++) {
        const Node *node = chosen.at[i];
        const char *name = node_text(scope->arena, node_bare(node));
        const Column *column = eval_column(scope, node);
        if (!column || !check_type(scope, node->span, name, column, suits, user) ||
            !table_set(scope->ctx, table, name, column_ref(column)))
            return NULL;
    }
    return table;
}
