#include "model/select/subsets.h"
#include "command/model/models.h"

/* Terms of two formulas, whose variables may be written in any order. */
static bool same_term(const Formula *a, Term in_a, const Formula *b, Term in_b) {
    size_t shared = 0;
    for (size_t i = 0; in_a.count == in_b.count && i < in_a.count; i++)
        for (size_t k = 0; k < in_b.count; k++)
            shared += text_equal(a->names[in_a.variables[i]], b->names[in_b.variables[k]]);
    return shared == in_a.count;
}

static bool mark_term(const Call *call, const Formula *own, const Formula *written, Term term, bool *keep) {
    for (size_t t = 0; t < own->term_count; t++)
        if (same_term(own, own->terms[t], written, term))
            return (keep[t] = true);
    Suggestion near = {.typed = term_name(call->arena, written, term)};
    for (size_t t = 0; t < own->term_count; t++)
        suggestion_offer(&near, term_name(call->arena, own, own->terms[t]));
    return refuse_at(call->ctx, option_span(call, "keep"), "the model has no term `%s`%s", near.typed,
                     suggestion_text(&near, "; `anova` lists its terms"));
}

/* Each item is read as the right-hand side of a formula. */
static bool read_keep(const Call *call, const ModelFrame *frame, bool *keep) {
    const Node *list = option_node(call, "keep");
    size_t count = 0;
    const Node *const *items = list ? list_items(&list, &count) : NULL;
    Scope scope = scope_on(&call->scope, frame->source, frame->rows);
    for (size_t i = 0; i < count; i++) {
        const Node *item =
            items[i]->value.text ? node_column(call->arena, items[i]->span, items[i]->value.text) : items[i];
        Node *side = node_unary(call->arena, OP_TILDE, item->span, item);
        Formula written;
        if (!formula_expand(&scope, call->arena, side, NULL, &written))
            return false;
        for (size_t t = 0; t < written.term_count; t++)
            if (!mark_term(call, &frame->formula, &written, written.terms[t], keep))
                return false;
    }
    return true;
}

static bool run(Call *call) {
    const Model *model = call_model(call, 0);
    if (!model || !model_require_terms(call->ctx, model, "subsets"))
        return false;
    bool *keep = arena_make(call->arena, bool, model->frame->formula.term_count);
    SubsetsRequest request = {(Ranking)option_choice(call, "criterion"), (size_t)option_number(call, "best"),
                              keep};
    return read_keep(call, model->frame, keep) && subsets_report(call->ctx, model, request, call->result);
}

static const Option options[] = {
    {"criterion", OPTION_WORD, "what the submodels are ranked by", .words = "aic|aicc|bic|cp|adj_r2"},
    {"best", OPTION_WHOLE, "how many to list", .fallback = 10, .low = 1, .high = 1e6},
    {"keep", OPTION_EXPRESSION, .summary = "terms that every submodel has, as [x, a:b]"},
    {0},
};

const Command subsets_command = {
    .name = "subsets",
    .usage = "[MODEL]",
    .summary = "find the best of all a model's submodels",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
