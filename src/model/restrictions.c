#include "model/restrictions.h"

#include "frame/builder.h"
#include "lang/eval.h"
#include "model/explain/explain.h"
#include "model/report.h"

/* Each restriction says that its weights times the coefficients, plus its constant, is zero. */
typedef struct {
    const Scope *scope; /* with no table */
    const Model *model;
    const Node **equations;
    size_t count;
    double *weights, *constants;
} Restrictions;

/* `log(x)` and `a:b` need no backticks, as they can mean nothing else. */
static size_t coefficient_named(const Restrictions *all, const Node *node) {
    if (node->kind != NODE_NAME && node->kind != NODE_CALL && !node_is(node, OP_COLON))
        return SIZE_MAX;
    const char *name = node_text(all->scope->arena, node);
    for (size_t j = 0; j < model_reported(all->model); j++)
        if (text_equal(all->model->names[j], name))
            return j;
    return SIZE_MAX;
}

static bool holds_coefficient(const Restrictions *all, const Node *node) {
    bool holds = coefficient_named(all, node) != SIZE_MAX;
    for (size_t i = 0; !holds && node->kind != NODE_MEMBER && node->kind != NODE_CELL && i < node->count; i++)
        holds = holds_coefficient(all, node->children[i]);
    return holds;
}

static bool refuse_unknown(const Restrictions *all, const Node *node, const char *name) {
    const Model *model = all->model;
    Arena *arena = all->scope->arena;
    Suggestion near = {.typed = name};
    const char *level_of_it = arena_printf(arena, "%s[", name);
    for (size_t t = 0; t < model->frame->formula.term_count; t++) {
        const SmoothTerm *smooth = model->frame->formula.terms[t].smooth;
        if (smooth && (text_equal(smooth->name, name) || text_equal(smooth->predictor, name)))
            return refuse_at(all->scope->ctx, node->span,
                             "`%s` is a curve, not one coefficient; test it with `anova`", smooth->name);
    }
    for (size_t j = 0; j < model_reported(model); j++) {
        if (g_str_has_prefix(model->names[j], level_of_it))
            return refuse_at(
                all->scope->ctx, node->span,
                "`%s` is a term, not a coefficient; name one in backticks, such as `%s`, or test "
                "the whole term with `anova`",
                name, model->names[j]);
        suggestion_offer(&near, model->names[j]);
    }
    g_autofree char *list = text_list(model->names, model_reported(model), "`", "and");
    return refuse_at(
        all->scope->ctx, node->span, "the model has no coefficient `%s`%s", name,
        suggestion_text(&near, arena_printf(arena, "; it has %s", model->count ? list : "none")));
}

typedef struct {
    const Names *names;
    const Node *unknown;
} NameSearch;

static void find_unknown(const Node *name, void *data) {
    NameSearch *search = data;
    if (!search->unknown && (name->quoted || !names_find(search->names, name->name)) &&
        !text_equal(name->name, "pi"))
        search->unknown = name;
}

static bool read_constant(const Restrictions *all, const Node *node, double *value) {
    NameSearch search = {all->scope->names};
    node_each_name(node, find_unknown, &search);
    if (search.unknown)
        return refuse_unknown(all, search.unknown, search.unknown->name);
    return eval_number(all->scope, node, "test", value);
}

/* Adds `times` an expression to one restriction. */
static bool add_linear(const Restrictions *all, size_t row, const Node *node, double times) {
    Context *ctx = all->scope->ctx;
    node = node_bare(node);
    size_t j = coefficient_named(all, node);
    double constant = 0;
    if (j != SIZE_MAX) {
        all->weights[row * all->model->count + j] += times;
        return !all->model->aliased[j] ||
               refuse_at(ctx, node->span, "`%s` is aliased, so it has no estimate to test; leave it out",
                         all->model->names[j]);
    }
    if (!holds_coefficient(all, node)) {
        bool ok = read_constant(all, node, &constant);
        all->constants[row] += times * constant;
        return ok;
    }
    const Node *first = node->children[0], *last = node->children[node->count - 1];
    if (node_is(node, OP_ADD) || node_is(node, OP_SUBTRACT))
        return (node->count == 1 || add_linear(all, row, first, times)) &&
               add_linear(all, row, last, node->op == OP_ADD ? times : -times);
    if (node_is(node, OP_MULTIPLY) && !holds_coefficient(all, first))
        return read_constant(all, first, &constant) && add_linear(all, row, last, times * constant);
    if ((node_is(node, OP_MULTIPLY) || node_is(node, OP_DIVIDE)) && !holds_coefficient(all, last))
        return read_constant(all, last, &constant) &&
               add_linear(all, row, first, node->op == OP_DIVIDE ? times / constant : times * constant);
    return refuse_at(ctx, node->span,
                     "`%s` is neither a coefficient nor linear in them; they may only be added, subtracted "
                     "and multiplied by numbers",
                     node_text(all->scope->arena, node));
}

static bool list_equations(Restrictions *all, const Node *node) {
    node = node_bare(node);
    if (node_is(node, OP_AND))
        return list_equations(all, node->children[0]) && list_equations(all, node->children[1]);
    *arena_push(all->scope->arena, all->equations, all->count) = node;
    return node_is(node, OP_EQUAL) ||
           refuse_at(all->scope->ctx, node->span,
                     "`%s` is not an equation; write one with `==`, and join several with `&`, as in `test m "
                     "a == b & c == 0`",
                     node_text(all->scope->arena, node));
}

static bool read_equation(const Restrictions *all, size_t row) {
    const Node *equation = all->equations[row];
    if (!add_linear(all, row, equation->children[0], 1) || !add_linear(all, row, equation->children[1], -1))
        return false;
    double size = 0;
    for (size_t j = 0; j < all->model->count; j++)
        size += fabs(all->weights[row * all->model->count + j]);
    return (size > 0 && isfinite(size + all->constants[row])) ||
           refuse_at(all->scope->ctx, equation->span, "`%s` %s; correct it, or leave it out",
                     node_text(all->scope->arena, equation),
                     size == 0 ? "says nothing about any coefficient" : "holds a number that is not finite");
}

static Combination *departures(const Restrictions *all, const Combiner *combiner) {
    Combination *each = combinations_of(combiner, all->weights, all->count);
    for (size_t i = 0; each && i < all->count; i++)
        each[i].value += all->constants[i];
    return each;
}

static bool test_jointly(const Restrictions *all, const Model *model, JointTest *test) {
    Combiner combiner = {all->scope->ctx, all->scope->arena, model};
    Combination *each = departures(all, &combiner);
    return each && combinations_test(&combiner, each, all->count, test);
}

/* Whether the restrictions depend on each other is judged on the information, since a robust covariance may
 * be singular for other reasons. */
static bool test_all(const Restrictions *all, JointTest *test) {
    Context *ctx = all->scope->ctx;
    Model unscaled = *all->model;
    unscaled.root = unscaled.unscaled_root;
    unscaled.settings.errors = ERRORS_USUAL;
    JointTest in_principle;
    if (!test_jointly(all, &unscaled, &in_principle) || !test_jointly(all, all->model, test))
        return false;
    if (in_principle.contradictory)
        return refuse(ctx, "the equations contradict each other, so they cannot all hold; remove one");
    return test->df >= in_principle.df ||
           refuse(ctx, "the covariance of the estimates is singular (too few clusters, or a perfect fit), so "
                       "these cannot be tested together; test fewer");
}

static Table *departure_table(const Restrictions *all, double level) {
    Combiner combiner = {all->scope->ctx, all->scope->arena, all->model};
    const Combination *each = departures(all, &combiner);
    if (!each)
        return NULL;
    g_autoptr(Builder) rows = builder_new(combiner.ctx, "restriction:text estimate se lower upper");
    for (size_t i = 0; i < all->count; i++) {
        Estimate estimate = combination_estimate(all->model, &each[i], level);
        g_autoptr(GString) text = g_string_new(node_text(combiner.arena, all->equations[i]));
        g_string_replace(text, "`", "", 0);
        builder_text(rows, text->str);
        builder_numbers(rows, estimate.value, estimate.se, estimate.lower, estimate.upper);
    }
    return builder_finish(rows);
}

bool restrictions_report(const Scope *scope, const Model *model, const Node *equations, double level,
                         Result *result) {
    Scope scalars = scope_on(scope, NULL, NULL);
    Restrictions all = {&scalars, model};
    if (!list_equations(&all, equations) ||
        !(all.weights = arena_array(scope->ctx, scope->arena, double, all.count * model->count)))
        return false;
    all.constants = arena_make(scope->arena, double, all.count);
    for (size_t row = 0; row < all.count; row++)
        if (!read_equation(&all, row))
            return false;
    JointTest test;
    if (!test_all(&all, &test))
        return false;
    result_number(result, "statistic", test.statistic);
    result_number(result, "df", test.df);
    bool by_f = isfinite(model->df_tests) || model->pool;
    if (by_f)
        result_number(result, "df2", test.df2);
    result_number(result, "p", test.p);
    result_heading(result, "Wald test in %s", model->frame->text);
    TableStyle style = {.headings = arena_printf(scope->arena, "estimate=left - right,%s",
                                                 interval_headings(scope->arena, level)),
                        .own_units = true,
                        .show_missing = true};
    if (!result_show_table(result, "restrictions", departure_table(&all, level), style))
        return false;
    result_show_values(result,
                       !by_f ? "χ²({df}) = {statistic}, p {=p}" : "F({df}, {df2}) = {statistic}, p {=p}");
    size_t idle = all.count - (size_t)test.df;
    if (idle && !model->separated)
        result_note(result, "%zu of the equations follow%s from the others, and add%s no df.", idle,
                    idle == 1 ? "s" : "", idle == 1 ? "s" : "");
    report_doubts(model, result);
    if (!model->pool)
        explainable_restrictions(result, level);
    return true;
}
