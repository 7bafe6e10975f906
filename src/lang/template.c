#include "lang/template.h"

#include <string.h>

bool made_text_fits(Context *ctx, Span span, const GString *text) {
    enum { LONGEST = 1000000 };
    return text->len <= LONGEST ||
           refuse_at(ctx, span, "this makes a text of %zu bytes or more, and %d is the most; join fewer",
                     text->len, LONGEST);
}

typedef struct {
    Context *ctx;
    Arena *arena;
    const Names *names;
} Filler;

/* The scalar named by the placeholder at `at`, or NULL. */
static const Binding *scalar_at(const Filler *filler, const char *at) {
    size_t length = placeholder_length(at);
    const Binding *binding =
        length ? names_find(filler->names, arena_slice(filler->arena, at + 1, length - 2)) : NULL;
    return binding && !binding->result ? binding : NULL;
}

static void *refuse_placeholder(const Filler *filler, Span span, const char *at) {
    Suggestion near = {.typed = arena_slice(filler->arena, at + 1, placeholder_length(at) - 2)};
    names_suggest(filler->names, &near, true, false);
    return refuse_null_at(filler->ctx, span, "no scalar `%s` to put in the braces%s", near.typed,
                          suggestion_text(&near, "; define it with `scalar` or `for`"));
}

/* Inside quotes, braces that name no scalar are ordinary characters. */
static const char *fill_text(const Filler *filler, const char *text, Span span, bool in_quotes) {
    g_autoptr(GString) filled = g_string_new(NULL);
    while (*text) {
        if (!made_text_fits(filler->ctx, span, filled))
            return NULL;
        const Binding *scalar = scalar_at(filler, text);
        if (!scalar && !in_quotes && placeholder_length(text))
            return refuse_placeholder(filler, span, text);
        if (scalar) {
            g_string_append(filled, value_label_or_na(scalar->value, &(NumberText){0}));
            text += placeholder_length(text);
        } else {
            g_string_append_c(filled, *text++);
        }
    }
    return made_text_fits(filler->ctx, span, filled) ? arena_slice(filler->arena, filled->str, filled->len)
                                                     : NULL;
}

/* `as_name` where only a name can stand: before `=`, or on either side of `$`. */
static const Node *fill_node(const Filler *filler, const Node *node, bool as_name) {
    if (!node->templated)
        return node;
    bool lone =
        node->kind == NODE_NAME && !node->quoted && placeholder_length(node->name) == strlen(node->name);
    const Binding *scalar = lone ? scalar_at(filler, node->name) : NULL;
    if (scalar && !scalar->names_column && !as_name)
        return node_value(filler->arena, node->span, scalar->value);
    Node *filled = node_rebuild(filler->arena, node, NULL);
    filled->templated = false;
    filled->quoted |= lone;
    if (node->kind == NODE_VALUE &&
        !(filled->value.text = fill_text(filler, node->value.text, node->span, true)))
        return NULL;
    if ((node->kind == NODE_NAME || node->kind == NODE_PATTERN) &&
        !(filled->name = fill_text(filler, node->name, node->span, node->quoted)))
        return NULL;
    for (size_t i = 0; i < node->count; i++)
        if (!(filled->children[i] = fill_node(filler, node->children[i], node->kind == NODE_MEMBER)))
            return NULL;
    return filled;
}

static bool fill_part(const Filler *filler, const Node **part, bool as_name) {
    return !*part || (*part = fill_node(filler, *part, as_name));
}

const Statement *template_fill(Context *ctx, Arena *arena, const Names *names, const Statement *statement) {
    if (!statement->templated)
        return statement;
    Filler filler = {ctx, arena, names};
    Statement *filled = arena_make(arena, Statement, 1);
    *filled = *statement;
    filled->arguments = arena_make(arena, const Node *, statement->argument_count);
    filled->options = arena_make(arena, GivenOption, statement->option_count);
    bool ok = fill_part(&filler, &filled->name, true) && fill_part(&filler, &filled->value, false) &&
              fill_part(&filler, &filled->condition, false);
    for (size_t i = 0; ok && i < statement->argument_count; i++) {
        filled->arguments[i] = statement->arguments[i];
        ok = fill_part(&filler, &filled->arguments[i], statement->command->syntax == SYNTAX_ASSIGNMENT);
    }
    for (size_t i = 0; ok && i < statement->option_count; i++) {
        filled->options[i] = statement->options[i];
        ok = fill_part(&filler, &filled->options[i].value, statement->options[i].option->type == OPTION_NAME);
    }
    return ok ? filled : NULL;
}
