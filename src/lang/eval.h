/* Evaluating expressions. Columns and texts that come back are kept in the scope's arena. */
#pragma once

#include "lang/operand.h"

/* A value for each chosen row. */
Column *eval_column(const Scope *scope, const Node *node);
/* The same, refusing anything but numbers; `user` names what needs them. */
Column *eval_numbers(const Scope *scope, const Node *node, const char *user);
/* A value for each group (or just one), refusing an expression that still varies by row. */
Column *eval_summary(const Scope *scope, const Node *node);

bool eval_value(const Scope *scope, const Node *node, Value *value);
/* One number, not missing; `user` names what needs it. */
bool eval_number(const Scope *scope, const Node *node, const char *user, double *number);
/* The same, whole and from `low` to `high`. */
bool eval_whole(const Scope *scope, const Node *node, const char *user, double low, double high,
                double *number);
/* One value as text. A bare word that is no scalar stands for itself. */
const char *eval_text(const Scope *scope, const Node *node);

/* The table's rows, among those already chosen, where the condition holds. For rows_unref. */
Rows *eval_condition(const Scope *scope, const Node *node);

/* `[1, 2]`, `["a", "b"]`, `[a, b]`, `seq(1, 9, 2)` or one value, as a column: of numbers or dates if all are,
 * else of texts. A bare name is a scalar's value if there is one and no such column, else its own text. */
Column *eval_list(const Scope *scope, const Node *node);
/* The same, refusing anything but numbers, none missing. */
Column *eval_number_list(const Scope *scope, const Node *node, const char *user);

/* The items of a list, or the node itself as a list of one. */
static inline const Node *const *list_items(const Node *const *node, size_t *count) {
    *count = (*node)->kind == NODE_LIST ? (*node)->count : 1;
    return (*node)->kind == NODE_LIST ? (*node)->children : node;
}

/* A copy in `arena` that means the same later, and on other rows: scalars, parts of results and summaries
 * such as mean(x) become their present values, a choice of columns becomes their names, and every other name
 * a column. */
const Node *eval_freeze(const Scope *scope, Arena *arena, const Node *node);

/* For functions and operators. */
Operand *eval_operand(const Scope *scope, const Node *node);
Operand *eval_operator(const Scope *scope, const Node *node);
