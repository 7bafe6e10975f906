#include "formula/terms.h"

#include "formula/random_terms.h"
#include "lang/choice.h"

#include <string.h>

typedef struct {
    Term *at;
    size_t count;
} Terms;

typedef struct {
    const Scope *scope;
    Arena *arena;
    const Node *not_in_dot;
    Formula formula;
    Span span;
    const SmoothTerm **smooths; /* so far */
    size_t smooth_count;
    size_t crossing; /* how many products enclose the node */
} Expander;

bool term_contains_but(Term outer, Term inner, size_t variable) {
    if (inner.signature & ~outer.signature & ~(variable == SIZE_MAX ? 0 : UINT64_C(1) << variable % 64))
        return false;
    for (size_t i = 0, j = 0; i < inner.count; i++) {
        while (j < outer.count && outer.variables[j] < inner.variables[i])
            j++;
        if (inner.variables[i] != variable && (j == outer.count || outer.variables[j] != inner.variables[i]))
            return false;
    }
    return true;
}

bool term_contains(Term outer, Term inner) {
    return term_contains_but(outer, inner, SIZE_MAX);
}

static bool same_form(Term a, Term b) {
    return a.distance && b.distance ? text_equal(a.distance->name, b.distance->name)
                                    : a.distance == b.distance;
}

static bool has_term(Terms terms, Term term) {
    for (size_t i = 0; i < terms.count; i++)
        if (terms.at[i].signature == term.signature && terms.at[i].count == term.count &&
            term_contains(terms.at[i], term) && same_form(terms.at[i], term))
            return true;
    return false;
}

static bool add_term(Expander *expander, Terms *terms, Term term) {
    if (has_term(*terms, term))
        return true;
    if (terms->count == MOST_TERMS)
        return refuse_at(expander->scope->ctx, expander->span,
                         "this formula has more than %d terms; use fewer columns, or a lower power",
                         MOST_TERMS);
    *arena_push(expander->scope->arena, terms->at, terms->count) = term;
    return true;
}

static bool add_terms(Expander *expander, Terms *terms, Terms more) {
    for (size_t i = 0; i < more.count; i++)
        if (!add_term(expander, terms, more.at[i]))
            return false;
    return true;
}

static Term join(Arena *arena, Term a, Term b) {
    if (term_contains(a, b) || term_contains(b, a))
        return a.count > b.count ? a : b;
    size_t *variables = arena_make(arena, size_t, a.count + b.count);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        size_t left = i < a.count ? a.variables[i] : SIZE_MAX,
               right = j < b.count ? b.variables[j] : SIZE_MAX;
        variables[count] = MIN(left, right);
        i += left <= right;
        j += right <= left;
    }
    return (Term){variables, count, a.signature | b.signature};
}

static Terms all_joined(Arena *arena, Terms terms) {
    Term *all = arena_make(arena, Term, 1);
    for (size_t i = 0; i < terms.count; i++)
        *all = join(arena, *all, terms.at[i]);
    return (Terms){all, 1};
}

static bool add_interactions(Expander *expander, Terms *terms, Terms left, Terms right) {
    for (size_t i = 0; i < left.count; i++) {
        for (size_t j = 0; j < right.count; j++)
            if (!add_term(expander, terms, join(expander->scope->arena, left.at[i], right.at[j])))
                return false;
        if (!context_continue(expander->scope->ctx))
            return false;
    }
    return true;
}

static Term term_of_variable(Expander *expander, const Node *node, const char *name) {
    Formula *formula = &expander->formula;
    size_t *position = arena_make(expander->scope->arena, size_t, 1);
    while (*position < formula->variable_count && !(formula->variables[*position]->kind == node->kind &&
                                                    text_equal(formula->names[*position], name)))
        ++*position;
    if (*position == formula->variable_count) {
        size_t count = formula->variable_count;
        *arena_push(expander->arena, formula->names, count) = name;
        *arena_push(expander->arena, formula->variables, formula->variable_count) = node;
    }
    return (Term){position, 1, UINT64_C(1) << *position % 64};
}

static bool add_variable(Expander *expander, Terms *terms, const Node *node) {
    return add_term(expander, terms, term_of_variable(expander, node, node_text(expander->arena, node)));
}

static bool add_smooth(Expander *expander, Terms *terms, const Node *call) {
    Context *ctx = expander->scope->ctx;
    const Node *x;
    const SmoothTerm *smooth = smooth_term_read(expander->scope, expander->arena, call, &x);
    if (!smooth)
        return false;
    if (expander->crossing)
        return refuse_at(ctx, call->span,
                         "`%s` cannot be crossed with other terms; add it with +, and for a curve in each "
                         "group use by=",
                         smooth->name);
    for (size_t i = 0; i < expander->smooth_count; i++)
        if (text_equal(expander->smooths[i]->predictor, smooth->predictor) &&
            !smooth_terms_equal(expander->smooths[i], smooth))
            return refuse_at(ctx, call->span, "`%s` is smoothed twice; keep one of its smooths",
                             smooth->predictor);
    *arena_push(expander->scope->arena, expander->smooths, expander->smooth_count) = smooth;
    Term term = term_of_variable(expander, x, smooth->name);
    term.smooth = smooth;
    return add_term(expander, terms, term);
}

static bool add_distance(Expander *expander, Terms *terms, const Node *call) {
    DistanceTerm *distance = distance_term_read(expander->scope, expander->arena, call);
    if (!distance)
        return false;
    Terms factors = {0};
    for (size_t set = 0; set < distance->sets; set++) {
        const Node *factor = node_bare(call->children[set]);
        if (!add_variable(expander, &factors, factor))
            return false;
        if (factors.count == set)
            return refuse_at(expander->scope->ctx, factor->span,
                             "`%s` stands twice in `%s`; name different factors",
                             node_text(expander->scope->arena, factor), distance->name);
    }
    Term term = all_joined(expander->scope->arena, factors).at[0];
    for (size_t set = 0; set < distance->sets; set++)
        while (term.variables[distance->order[set]] != factors.at[set].variables[0])
            distance->order[set]++;
    term.distance = distance;
    return add_term(expander, terms, term);
}

static bool check_crossable(const Expander *expander, const Node *node, Terms terms) {
    for (size_t t = 0; t < terms.count; t++)
        if (terms.at[t].distance)
            return refuse_at(
                expander->scope->ctx, node->span,
                "`%s` cannot be crossed with other terms; add it with +, and for a map of each group use "
                "by=",
                terms.at[t].distance->name);
    return true;
}

static bool mark_used(const Scope *scope, const Node *node, bool *used) {
    if (node->kind == NODE_PATTERN || node_is(node, OP_COLON)) {
        Choice choice;
        if (!choice_resolve(scope, &node, 1, ANY_TYPE, "", &choice))
            return false;
        for (size_t i = 0; i < choice.count; i++)
            used[choice.at[i]] = true;
    }
    if (node->kind == NODE_NAME && table_find(scope->table, node->name) != NO_COLUMN)
        used[table_find(scope->table, node->name)] = true;
    for (size_t i = 0; node->kind != NODE_MEMBER && i < node->count; i++)
        if (!mark_used(scope, node->children[i], used))
            return false;
    return true;
}

static bool add_dot(Expander *expander, Terms *terms, const Node *dot) {
    const Scope *scope = expander->scope;
    bool *used = arena_make(scope->arena, bool, scope->table->count);
    const Node *users[] = {expander->formula.response, expander->not_in_dot};
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
        if (users[i] && !mark_used(scope, users[i], used))
            return false;
    for (size_t i = 0; i < scope->table->count; i++)
        if (!used[i] && !add_variable(expander, terms,
                                      node_column(expander->arena, dot->span, table_name(scope->table, i))))
            return false;
    return true;
}

static bool expand(Expander *expander, const Node *node, bool adding, Terms *terms);

static bool expand_power(Expander *expander, const Node *node, bool adding, Terms *terms) {
    const Node *exponent = node_bare(node->children[1]);
    double power = exponent->kind == NODE_VALUE ? exponent->value.number : NAN;
    if (!(power >= 1) || power != floor(power))
        return refuse_at(expander->scope->ctx, node->span,
                         "in a formula, `^` crosses terms up to a whole number; for a power, write I(%s)",
                         node_text(expander->scope->arena, node));
    Terms base = {0};
    if (!expand(expander, node->children[0], adding, &base) || !check_crossable(expander, node, base))
        return false;
    Terms crossed = base;
    for (size_t done = 1; (double)done < power && done < base.count; done++) {
        Terms next = {0};
        if (!add_interactions(expander, &next, base, crossed))
            return false;
        crossed = next;
    }
    return add_terms(expander, terms, crossed);
}

static bool expand_crossing(Expander *expander, const Node *node, bool adding, Terms *terms) {
    Terms left = {0}, right = {0};
    if (!expand(expander, node->children[0], adding, &left) ||
        !expand(expander, node->children[1], adding, &right) || !check_crossable(expander, node, left) ||
        !check_crossable(expander, node, right))
        return false;
    if (left.count == 0 || right.count == 0)
        return refuse_at(expander->scope->ctx, node->span,
                         "in a formula, `%s` crosses terms; for arithmetic, write I(%s)",
                         operator_text(node->op), node_text(expander->scope->arena, node));
    Arena *arena = expander->scope->arena;
    if ((node->op == OP_MULTIPLY || node->op == OP_DIVIDE) && !add_terms(expander, terms, left))
        return false;
    if (node->op == OP_MULTIPLY && !add_terms(expander, terms, right))
        return false;
    return add_interactions(expander, terms, node->op == OP_DIVIDE ? all_joined(arena, left) : left,
                            node->op == OP_NESTED_IN ? all_joined(arena, right) : right);
}

static bool expand_difference(Expander *expander, const Node *node, bool adding, Terms *terms) {
    Terms left = {0}, removed = {0};
    if ((node->count == 2 && !expand(expander, node->children[0], adding, &left)) ||
        !expand(expander, node->children[node->count - 1], !adding, &removed))
        return false;
    bool fresh = terms->count == 0;
    for (size_t i = 0; i < left.count; i++) {
        if (has_term(removed, left.at[i]))
            continue;
        if (fresh)
            *arena_push(expander->scope->arena, terms->at, terms->count) = left.at[i];
        else if (!add_term(expander, terms, left.at[i]))
            return false;
    }
    return true;
}

static bool expand_constant(Expander *expander, const Node *node, bool adding) {
    if (node->value.number != 0 && node->value.number != 1)
        return refuse_at(expander->scope->ctx, node->span, "`%s` is not a term; %s",
                         node_text(expander->scope->arena, node),
                         node->value.text ? "write a column's name without quotes, or in backticks"
                                          : "put arithmetic in I(), as in I(2 * x)");
    expander->formula.intercept = (node->value.number == 1) == adding;
    return true;
}

static bool expand_offset(Expander *expander, const Node *node, bool adding) {
    if (node->count != 1 || !adding)
        return refuse_at(expander->scope->ctx, node->span,
                         "an offset is added, and holds one expression; write + offset(log(time))");
    *arena_push(expander->arena, expander->formula.offsets, expander->formula.offset_count) =
        node->children[0];
    return true;
}

static bool expand_bar(Expander *expander, const Node *written, bool adding) {
    if (written->kind != NODE_BRACKETS || !adding || expander->crossing)
        return refuse_at(
            expander->scope->ctx, written->span,
            "a random term is added in brackets, as in y ~ x + (1 | g); for \"or\", write I(a | b)");
    *arena_push(expander->arena, expander->formula.bars, expander->formula.bar_count) = node_bare(written);
    return true;
}

static bool expand_product(Expander *expander, const Node *node, bool adding, Terms *terms) {
    expander->crossing++;
    bool ok = (node->op == OP_POWER ? expand_power : expand_crossing)(expander, node, adding, terms);
    expander->crossing--;
    return ok;
}

/* Adds the node's terms to `terms`. `adding` is false under an odd number of minus signs. */
static bool expand(Expander *expander, const Node *node, bool adding, Terms *terms) {
    if (is_random_term(node_bare(node)))
        return expand_bar(expander, node, adding);
    node = node_bare(node);
    if (node->kind == NODE_VALUE)
        return expand_constant(expander, node, adding);
    if (node->kind == NODE_DOT)
        return add_dot(expander, terms, node);
    if (node_is_call(node, "offset"))
        return expand_offset(expander, node, adding);
    if (is_distance_term(node))
        return add_distance(expander, terms, node);
    if (is_smooth_term(node))
        return add_smooth(expander, terms, node);
    if (node_is(node, OP_ADD))
        return expand(expander, node->children[0], adding, terms) &&
               (node->count == 1 || expand(expander, node->children[1], adding, terms));
    if (node_is(node, OP_SUBTRACT))
        return expand_difference(expander, node, adding, terms);
    if (node_is(node, OP_POWER) || node_is(node, OP_COLON) || node_is(node, OP_MULTIPLY) ||
        node_is(node, OP_DIVIDE) || node_is(node, OP_NESTED_IN))
        return expand_product(expander, node, adding, terms);
    if (node_is(node, OP_TILDE))
        return refuse_at(expander->scope->ctx, node->span, "a formula has one `~`; remove the other");
    return add_variable(expander, terms, node);
}

/* Numbers the variables that are still used from 0, and checks the names of those that were taken out. */
static size_t *keep_used_variables(Expander *expander, Terms terms) {
    const Scope *scope = expander->scope;
    Formula *formula = &expander->formula;
    size_t *position = arena_make(scope->arena, size_t, formula->variable_count);
    for (size_t t = 0; t < terms.count; t++)
        for (size_t i = 0; i < terms.at[t].count; i++)
            position[terms.at[t].variables[i]] = 1;
    size_t kept = 0;
    for (size_t v = 0; v < formula->variable_count; v++) {
        const Node *node = formula->variables[v];
        if (position[v]) {
            formula->variables[kept] = node;
            formula->names[kept] = formula->names[v];
            position[v] = kept++;
        } else if (node->kind == NODE_NAME &&
                   table_require(scope->ctx, scope->table, node->name) == NO_COLUMN) {
            context_place(scope->ctx, node->span);
            return NULL;
        }
    }
    formula->variable_count = kept;
    return position;
}

static Term renumbered(Arena *arena, Term term, const size_t *position) {
    size_t *variables = arena_make(arena, size_t, term.count);
    uint64_t signature = 0;
    for (size_t i = 0; i < term.count; i++) {
        variables[i] = position[term.variables[i]];
        signature |= UINT64_C(1) << variables[i] % 64;
    }
    return (Term){variables, term.count, signature, term.distance, term.smooth};
}

static void order_by_degree(Expander *expander, Terms terms, const size_t *position) {
    Formula *formula = &expander->formula;
    formula->terms = arena_make(expander->arena, Term, terms.count);
    size_t last = 0;
    for (size_t t = 0; t < terms.count; t++)
        last = MAX(last, terms.at[t].count + 1);
    for (size_t degree = 1; degree <= last + 1; degree++)
        for (size_t t = 0; t < terms.count; t++)
            if ((terms.at[t].distance ? last + 1 : terms.at[t].smooth ? last : terms.at[t].count) == degree)
                formula->terms[formula->term_count++] = renumbered(expander->arena, terms.at[t], position);
}

bool formula_expand(const Scope *scope, Arena *arena, const Node *node, const Node *not_in_dot,
                    Formula *formula) {
    node = node_bare(node);
    if (!node_is(node, OP_TILDE))
        return refuse_at(scope->ctx, node->span, "a formula should come here; write it as y ~ x + g");
    Expander expander = {scope, arena, not_in_dot, {.intercept = true}, .span = node->span};
    expander.formula.response = node->count == 2 ? node_bare(node->children[0]) : NULL;
    if (expander.formula.response && node_is(expander.formula.response, OP_TILDE))
        return refuse_at(scope->ctx, node->span, "a formula has one `~`; remove the other");
    Terms terms = {0};
    const size_t *position = expand(&expander, node->children[node->count - 1], true, &terms)
                                 ? keep_used_variables(&expander, terms)
                                 : NULL;
    if (!position)
        return false;
    order_by_degree(&expander, terms, position);
    *formula = expander.formula;
    return true;
}

const char *term_name(Arena *arena, const Formula *formula, Term term) {
    if (term.distance)
        return arena_text(arena, term.distance->name);
    const char *name = arena_text(arena, formula->names[term.variables[0]]);
    for (size_t i = 1; i < term.count; i++)
        name = arena_printf(arena, "%s:%s", name, formula->names[term.variables[i]]);
    return name;
}

static const char *sum_of_terms(Arena *arena, const Formula *formula, bool with_options) {
    GString *text = g_string_new(!formula->intercept ? "0" : formula->term_count ? "" : "1");
    for (size_t t = 0; t < formula->term_count; t++) {
        Term term = formula->terms[t];
        g_string_append_printf(text, "%s%s", text->len ? " + " : "",
                               with_options && term.smooth ? term.smooth->written
                                                           : term_name(arena, formula, term));
    }
    return arena_own(arena, g_string_free(text, FALSE), g_free);
}

const char *formula_terms_text(Arena *arena, const Formula *formula) {
    return sum_of_terms(arena, formula, false);
}

const char *formula_terms_written(Arena *arena, const Formula *formula) {
    return sum_of_terms(arena, formula, true);
}

Formula formula_keeping(Arena *arena, const Formula *formula, const bool *kept, size_t *origins) {
    size_t *position = arena_make(arena, size_t, formula->variable_count);
    for (size_t t = 0; t < formula->term_count; t++)
        for (size_t i = 0; kept[t] && i < formula->terms[t].count; i++)
            position[formula->terms[t].variables[i]] = 1;
    Formula smaller = {.names = arena_make(arena, const char *, formula->variable_count),
                       .terms = arena_make(arena, Term, formula->term_count),
                       .intercept = formula->intercept,
                       .offset_count = formula->offset_count};
    for (size_t v = 0; v < formula->variable_count; v++) {
        if (!position[v])
            continue;
        position[v] = smaller.variable_count++;
        smaller.names[position[v]] = formula->names[v];
        if (origins)
            origins[position[v]] = v;
    }
    for (size_t t = 0; t < formula->term_count; t++)
        if (kept[t])
            smaller.terms[smaller.term_count++] = renumbered(arena, formula->terms[t], position);
    return smaller;
}
