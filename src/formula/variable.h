/* One variable of a formula, and how to work it out again on other rows. */
#pragma once

#include "formula/polynomial.h"
#include "lang/scope.h"

typedef struct {
    const char *name;
    Span span;          /* in the statement that is being fitted; empty afterwards */
    const Node **parts; /* frozen expressions: one, or those of a cbind() */
    size_t part_count;
    Polynomial *polynomial;
    Column **columns; /* one factor, or `width` of numbers */
    size_t width;
    const char **labels; /* of the columns of a cbind() or a poly(); else NULL */
} Variable;

static inline bool variable_is_factor(const Variable *variable) {
    return variable->columns[0]->type == TYPE_FACTOR;
}

/* Freezes the expression, and works out its parts on all the scope's rows. */
bool variable_start(const Scope *scope, Arena *arena, const Node *node, const char *name, Variable *variable);

/* Narrows it to the rows in the fit (positions among the scope's; NULL for all), on which it fixes the
 * constants of scale(), center() and poly(). Unused levels go. The columns then belong to the arena. */
bool variable_finish(const Scope *scope, Arena *arena, const Rows *rows, Variable *variable);

/* A fitted variable on the scope's rows, with its own constants and levels. An unseen level is refused. */
bool variable_replay(const Scope *scope, Arena *arena, const Variable *fitted, Variable *variable);

/* The same variable at some of its rows. */
bool variable_take(Context *ctx, Arena *arena, const Rows *rows, Variable *variable);
