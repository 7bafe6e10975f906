#include "formula/distance_term.h"

#include "lang/eval.h"

enum { MOST_DIMS = 100 };

static const char *const FORM_NAMES[] = {
    [FORM_DIST] = "dist", [FORM_BIADD] = "biadd", [FORM_TRIAD] = "triad"};

static size_t form_of(const Node *node) {
    size_t form = 0;
    while (form < G_N_ELEMENTS(FORM_NAMES) && !node_is_call(node, FORM_NAMES[form]))
        form++;
    return form;
}

bool is_distance_term(const Node *node) {
    return form_of(node) < G_N_ELEMENTS(FORM_NAMES);
}

DistanceTerm *distance_term_read(const Scope *scope, Arena *arena, const Node *call) {
    DistanceTerm *term = arena_make(arena, DistanceTerm, 1);
    term->form = (DistanceForm)form_of(call);
    term->sets = term->form == FORM_TRIAD ? 3 : 2;
    bool plain = call->count == term->sets + 1;
    for (size_t i = 0; i < call->count; i++)
        plain &= call->children[i]->kind != NODE_PAIR &&
                 (i == term->sets || call->children[i]->kind != NODE_VALUE);
    if (!plain)
        return refuse_null_at(scope->ctx, call->span,
                              "`%s` takes %s factors and then a number of dimensions; write %s(a, b, %s2)",
                              call->name, term->sets == 2 ? "two" : "three", call->name,
                              term->sets == 2 ? "" : "c, ");
    const Node *last = call->children[term->sets];
    if (last->kind == NODE_NAME && table_column(scope->table, last->name))
        return refuse_null_at(
            scope->ctx, last->span,
            "`%s` ends with a number of dimensions, but `%s` is a column; for three factors, "
            "write triad(a, b, c, 2)",
            call->name, last->name);
    double dims;
    if (!eval_whole(scope, last, call->name, 1, MOST_DIMS, &dims))
        return NULL;
    term->dims = (size_t)dims;
    term->name = arena_printf(arena, "%s(", call->name);
    for (size_t set = 0; set < term->sets; set++)
        term->name = arena_printf(arena, "%s%s, ", term->name,
                                  node_text(scope->arena, node_bare(call->children[set])));
    term->name = arena_printf(arena, "%s%zu)", term->name, term->dims);
    return term;
}
