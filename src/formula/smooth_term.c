#include "formula/smooth_term.h"

#include "lang/eval.h"
#include "lang/function.h"

enum { USUAL_KNOTS = 10, MOST_KNOTS = 400, MOST_DF = 80 };

static const double USUAL_SPAN = 0.5, LEAST_SPAN = 0.04, MOST_SPAN = 100;

bool is_smooth_term(const Node *node) {
    return node_is_call(node, "s") || node_is_call(node, "lo");
}

static bool read_spline(const Scope *scope, const Node *k, const Node *df, SmoothTerm *term) {
    double knots = USUAL_KNOTS;
    if (k && df)
        return refuse_at(scope->ctx, df->span,
                         "`k` leaves the smoothness to the data, and `df` fixes it; give only one of them");
    if (k && !eval_whole(scope, k, "k", 3, MOST_KNOTS, &knots))
        return false;
    term->smoother = df ? SMOOTHER_FIXED_DF : SMOOTHER_PENALISED;
    term->knots = (size_t)knots;
    return !df ||
           (eval_number(scope, df, "df", &term->df) &&
            ((term->df > 1 && term->df <= MOST_DF) ||
             refuse_at(scope->ctx, df->span,
                       "`df` must be above 1, which is a straight line, and at most %d; try df=4", MOST_DF)));
}

static bool read_loess(const Scope *scope, const Node *span, const Node *degree, SmoothTerm *term) {
    double power = 1;
    term->smoother = SMOOTHER_LOESS;
    term->span = USUAL_SPAN;
    if ((span && !eval_number(scope, span, "span", &term->span)) ||
        (degree && !eval_whole(scope, degree, "degree", 1, 2, &power)))
        return false;
    term->degree = (int)power;
    return !span || (term->span >= LEAST_SPAN && term->span <= MOST_SPAN) ||
           refuse_at(scope->ctx, span->span,
                     "`span` is the share of the rows in each local fit, from %s to %s; try span=0.5",
                     NUMBER(LEAST_SPAN), NUMBER(MOST_SPAN));
}

/* In R, a second argument is a second predictor to one package, and the df to another. */
static bool check_arguments(const Scope *scope, const Node *call, bool spline) {
    for (size_t i = 0; i < call->count; i++) {
        const Node *argument = call->children[i];
        if (i > 0 && argument->kind != NODE_PAIR)
            return refuse_at(scope->ctx, argument->span,
                             "`%s` smooths one predictor, and its options need their names; write %s",
                             call->name, spline ? "s(x, k=10) + s(z)" : "lo(x, span=0.5) + lo(z)");
        if (argument->kind == NODE_PAIR && g_strcmp0(argument->children[0]->name, "by") == 0)
            return refuse_at(scope->ctx, argument->span,
                             "a smooth is one curve for all the rows; for a fit to each group, put `by=` "
                             "after the formula and a comma");
    }
    return true;
}

SmoothTerm *smooth_term_read(const Scope *scope, Arena *arena, const Node *call, const Node **x) {
    static const Function s = {"s", .parameters = {"x", "k", "df"}, .required = 1},
                          lo = {"lo", .parameters = {"x", "span", "degree"}, .required = 1};
    bool spline = node_is_call(call, "s");
    const Node *arguments[MOST_PARAMETERS];
    SmoothTerm *term = arena_make(arena, SmoothTerm, 1);
    if (!check_arguments(scope, call, spline) || !function_match(scope, call, spline ? &s : &lo, arguments) ||
        !(spline ? read_spline : read_loess)(scope, arguments[1], arguments[2], term))
        return NULL;
    *x = node_bare(arguments[0]);
    term->predictor = node_text(arena, *x);
    term->name = arena_printf(arena, "%s(%s)", call->name, term->predictor);
    term->written = node_text(arena, call);
    return term;
}

bool smooth_terms_equal(const SmoothTerm *a, const SmoothTerm *b) {
    return a->knots == b->knots && a->df == b->df && a->span == b->span && a->degree == b->degree &&
           text_equal(a->name, b->name);
}
