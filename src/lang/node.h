/* The syntax tree of expressions, formulas, lists and choices of columns. Nodes live in an arena. */
#pragma once

#include "frame/column.h"
#include "lang/lexer.h"

typedef enum {
    NODE_VALUE, /* a number, a text or a date */
    NODE_NAME,
    NODE_DOT,
    NODE_PATTERN, /* sp* */
    NODE_UNARY,
    NODE_BINARY,
    NODE_BRACKETS,
    NODE_CALL, /* name(children) */
    NODE_LIST,
    NODE_PAIR,   /* key=value, in a call or a list */
    NODE_MEMBER, /* result$part: two names */
    NODE_CELL,   /* member[row, column] */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    Operator op;
    Span span;
    const char *name; /* of a name, a pattern or a function */
    Value value;
    bool quoted;    /* in backticks: a column, and never a scalar or a constant */
    bool doubled;   /* written `||` or `&&`, which matters only in a random term */
    bool truth;     /* a 1 or a 0 that was written `true` or `false` */
    bool templated; /* there is a {name} in it, or below it */
    size_t height;
    size_t count;
    const struct Node **children;
} Node;

/* The children are copied from the array. */
Node *node_new(Arena *arena, NodeKind kind, Span span, const Node *const *children, size_t count);
Node *node_value(Arena *arena, Span span, Value value);
/* A name in backticks. */
Node *node_column(Arena *arena, Span span, const char *name);
Node *node_unary(Arena *arena, Operator op, Span span, const Node *operand);
Node *node_binary(Arena *arena, Operator op, const Node *left, const Node *right);

/* The node alone in another arena, with `children` (if not NULL) in place of its own. */
Node *node_rebuild(Arena *arena, const Node *node, const Node *const *children);
/* A copy of the whole tree, which points into no script. */
Node *node_copy(Arena *arena, const Node *node);

/* What is inside any brackets. */
static inline const Node *node_bare(const Node *node) {
    while (node->kind == NODE_BRACKETS)
        node = node->children[0];
    return node;
}

static inline bool node_is(const Node *node, Operator op) {
    return (node->kind == NODE_BINARY || node->kind == NODE_UNARY) && node->op == op;
}

static inline bool node_is_call(const Node *node, const char *name) {
    return node->kind == NODE_CALL && text_equal(node->name, name);
}

/* A name, or a text; otherwise NULL. */
const char *node_word(const Node *node);

/* The expression, spaced in one standard way. A lone name is given without its backticks. */
const char *node_text(Arena *arena, const Node *node);

/* As they must be typed, with backticks where a name needs them: for code that a message suggests. */
const char *node_code(Arena *arena, const Node *node);
const char *name_code(Arena *arena, const char *name);

/* Calls `visit` for each name that could be a column. */
void node_each_name(const Node *node, void (*visit)(const Node *name, void *data), void *data);
