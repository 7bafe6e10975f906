#include "lang/node.h"

#include "base/text.h"

Node *node_new(Arena *arena, NodeKind kind, Span span, const Node *const *children, size_t count) {
    Node *node = arena_make(arena, Node, 1);
    node->kind = kind;
    node->span = span;
    node->count = count;
    node->children = arena_make(arena, const Node *, count);
    for (size_t i = 0; i < count; i++) {
        node->children[i] = children[i];
        node->height = MAX(node->height, children[i]->height + 1);
        node->templated |= children[i]->templated;
    }
    return node;
}

Node *node_value(Arena *arena, Span span, Value value) {
    Node *node = node_new(arena, NODE_VALUE, span, NULL, 0);
    node->value = value;
    node->value.text = arena_text(arena, value.text);
    return node;
}

Node *node_column(Arena *arena, Span span, const char *name) {
    Node *node = node_new(arena, NODE_NAME, span, NULL, 0);
    node->name = arena_text(arena, name);
    node->quoted = true;
    return node;
}

Node *node_unary(Arena *arena, Operator op, Span span, const Node *operand) {
    Node *node = node_new(arena, NODE_UNARY, span, &operand, 1);
    node->op = op;
    return node;
}

Node *node_binary(Arena *arena, Operator op, const Node *left, const Node *right) {
    Node *node = node_new(arena, NODE_BINARY, (Span){left->span.start, right->span.end},
                          (const Node *[]){left, right}, 2);
    node->op = op;
    return node;
}

Node *node_rebuild(Arena *arena, const Node *node, const Node *const *children) {
    Node *copy = node_new(arena, node->kind, node->span, children ? children : node->children, node->count);
    copy->op = node->op;
    copy->name = arena_text(arena, node->name);
    copy->value = node->value;
    copy->value.text = arena_text(arena, node->value.text);
    copy->quoted = node->quoted;
    copy->doubled = node->doubled;
    copy->truth = node->truth;
    return copy;
}

Node *node_copy(Arena *arena, const Node *node) {
    Node *copy = node_rebuild(arena, node, NULL);
    copy->span = NO_SPAN;
    for (size_t i = 0; i < node->count; i++)
        copy->children[i] = node_copy(arena, node->children[i]);
    return copy;
}

const char *node_word(const Node *node) {
    return node->kind == NODE_NAME ? node->name : node->kind == NODE_VALUE ? node->value.text : NULL;
}

/* Text that grows in an arena. */
typedef struct {
    Arena *arena;
    char *text;
    size_t length, room;
} Writer;

static void put(Writer *out, const char *text) {
    for (; *text; text++) {
        if (out->length + 1 >= out->room) {
            out->room = 2 * out->length + 32;
            out->text = memcpy(arena_make(out->arena, char, out->room), out->text, out->length);
        }
        out->text[out->length++] = *text;
    }
}

static void put_between(Writer *out, const char *before, const char *text, const char *after) {
    put(out, before);
    put(out, text);
    put(out, after);
}

static void write_node(Writer *out, const Node *node);

static void write_children(Writer *out, const Node *node, size_t first, const char *open, const char *between,
                           const char *close) {
    put(out, open);
    for (size_t i = first; i < node->count; i++) {
        put(out, i > first ? between : "");
        write_node(out, node->children[i]);
    }
    put(out, close);
}

static void write_value(Writer *out, Value value) {
    NumberText buffer;
    const char *label = value.type == TYPE_NUMBER ? NULL : value_label(value, &buffer);
    if (!label)
        put(out, number_exact(&buffer, value.number));
    else if (value.type == TYPE_DATE)
        put_between(out, "date(\"", label, "\")");
    else
        put_between(out, strchr(label, '"') ? "'" : "\"", label, strchr(label, '"') ? "'" : "\"");
}

static void write_binary(Writer *out, const Node *node) {
    const char *space = node->op == OP_POWER || node->op == OP_COLON || node->op == OP_DIVIDE ? "" : " ";
    write_node(out, node->children[0]);
    put_between(out, space, node->doubled && node->op == OP_OR ? "||" : operator_text(node->op), space);
    write_node(out, node->children[1]);
}

static void write_node(Writer *out, const Node *node) {
    switch (node->kind) {
    case NODE_VALUE:
        if (node->truth)
            put(out, node->value.number ? "true" : "false");
        else
            write_value(out, node->value);
        break;
    case NODE_NAME:
    case NODE_DOT:
    case NODE_PATTERN:
        if (node->kind != NODE_NAME || name_is_plain(node->name))
            put(out, node->name);
        else
            put_between(out, "`", node->name, "`");
        break;
    case NODE_UNARY:
        write_children(out, node, 0, node->op == OP_TILDE ? "~ " : operator_text(node->op), "", "");
        break;
    case NODE_BINARY:
        write_binary(out, node);
        break;
    case NODE_BRACKETS:
    case NODE_CALL:
        put(out, node->name ? node->name : "");
        write_children(out, node, 0, "(", ", ", ")");
        break;
    case NODE_LIST:
        write_children(out, node, 0, "[", ", ", "]");
        break;
    case NODE_PAIR:
    case NODE_MEMBER:
        write_children(out, node, 0, "", node->kind == NODE_PAIR ? "=" : "$", "");
        break;
    case NODE_CELL:
        write_node(out, node->children[0]);
        write_children(out, node, 1, "[", ", ", "]");
        break;
    }
}

const char *node_code(Arena *arena, const Node *node) {
    Writer out = {.arena = arena, .text = (char *)""};
    write_node(&out, node);
    return out.text;
}

const char *name_code(Arena *arena, const char *name) {
    return node_code(arena, &(Node){.kind = NODE_NAME, .name = name});
}

const char *node_text(Arena *arena, const Node *node) {
    return node->kind == NODE_NAME ? arena_text(arena, node->name) : node_code(arena, node);
}

void node_each_name(const Node *node, void (*visit)(const Node *name, void *data), void *data) {
    if (node->kind == NODE_NAME)
        visit(node, data);
    else if (node->kind != NODE_MEMBER && node->kind != NODE_CELL)
        for (size_t i = node->kind == NODE_PAIR; i < node->count; i++)
            node_each_name(node->children[i], visit, data);
}
