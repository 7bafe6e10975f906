#include "formula/random_terms.h"

typedef struct {
    const Scope *scope;
    Arena *arena;
    const Node *bar;
    RandomTerms *random;
} Reader;

static bool is_condition(const Node *node) {
    node = node_bare(node);
    return (node->kind == NODE_BINARY || node->kind == NODE_UNARY) &&
           operator_precedence(node->op) <= operator_precedence(OP_EQUAL);
}

bool is_random_term(const Node *node) {
    return node_is(node, OP_OR) &&
           (node->children[0]->kind == NODE_VALUE || !is_condition(node->children[1]));
}

static bool expand_side(const Reader *reader, const Node *side, Formula *formula) {
    const Scope *scope = reader->scope;
    Node *tilde = node_unary(scope->arena, OP_TILDE, side->span, side);
    return formula_expand(scope, reader->arena, tilde, NULL, formula) &&
           ((!formula->offset_count && !formula->bar_count &&
             formula_ordinary_count(formula) == formula->term_count) ||
            refuse_at(scope->ctx, side->span,
                      "`(%s)` can hold only plain terms; move the rest outside its brackets",
                      node_text(scope->arena, reader->bar)));
}

/* With those of the effects' terms that are `kept`. */
static bool add_term(const Reader *reader, const Formula *effects, const bool *kept, const Formula *groups,
                     Term group) {
    Arena *arena = reader->arena, *scratch = reader->scope->arena;
    RandomTerms *random = reader->random;
    if (random->count == MOST_RANDOM_TERMS)
        return refuse_at(reader->scope->ctx, reader->bar->span,
                         "this formula has more than %d random terms; use fewer", MOST_RANDOM_TERMS);
    size_t *origins = arena_make(scratch, size_t, effects->variable_count);
    RandomTerm term = {.group = term_name(arena, groups, group),
                       .effects = formula_keeping(arena, effects, kept, origins),
                       .first_extra = random->extra_count,
                       .key_count = group.count};
    term.text = arena_printf(arena, "(%s | %s)", formula_terms_text(arena, &term.effects), term.group);
    *arena_push(arena, random->terms, random->count) = term;
    for (size_t v = 0; v < term.effects.variable_count; v++)
        *arena_push(scratch, random->extras, random->extra_count) = effects->variables[origins[v]];
    for (size_t i = 0; i < group.count; i++)
        *arena_push(scratch, random->extras, random->extra_count) = groups->variables[group.variables[i]];
    return true;
}

/* Two bars give the intercept and each effect a term of its own, and so leave them uncorrelated. */
static bool add_group(const Reader *reader, Formula effects, const Formula *groups, Term group) {
    bool *kept = arena_make(reader->scope->arena, bool, effects.term_count), apart = reader->bar->doubled;
    for (size_t t = 0; t < effects.term_count; t++)
        kept[t] = !apart;
    if ((!apart || effects.intercept) && !add_term(reader, &effects, kept, groups, group))
        return false;
    effects.intercept = false;
    for (size_t t = 0; apart && t < effects.term_count; kept[t++] = false) {
        kept[t] = true;
        if (!add_term(reader, &effects, kept, groups, group))
            return false;
    }
    return true;
}

static bool read_bar(const Reader *reader) {
    Context *ctx = reader->scope->ctx;
    const Node *left = reader->bar->children[0], *right = reader->bar->children[1];
    const char *text = node_text(reader->scope->arena, reader->bar);
    Formula effects, groups;
    if (!expand_side(reader, left, &effects) || !expand_side(reader, right, &groups))
        return false;
    if (!effects.intercept && effects.term_count == 0)
        return refuse_at(ctx, left->span, "`(%s)` lets nothing vary; put 1 or a predictor before the bar",
                         text);
    if (groups.term_count == 0)
        return refuse_at(ctx, right->span, "`(%s)` names no groups; put their column after the bar", text);
    for (size_t t = 0; t < groups.term_count; t++)
        if (!add_group(reader, effects, &groups, groups.terms[t]))
            return false;
    return true;
}

bool random_terms_read(const Scope *scope, Arena *arena, const Formula *formula, RandomTerms *random) {
    for (size_t i = 0; i < formula->bar_count; i++)
        if (!read_bar(&(Reader){scope, arena, formula->bars[i], random}))
            return false;
    return true;
}
