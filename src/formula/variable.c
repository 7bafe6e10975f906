#include "formula/variable.h"

#include "frame/factor.h"
#include "lang/choice.h"
#include "lang/eval.h"
#include "lang/function.h"

static bool add_part(const Scope *scope, Arena *arena, const Node *node, Variable *variable) {
    const Node *frozen = eval_freeze(scope, arena, node);
    *arena_push(arena, variable->parts, variable->part_count) = frozen;
    return frozen;
}

static bool add_labelled_part(const Scope *scope, Arena *arena, const Node *node, Variable *variable) {
    size_t count = variable->part_count;
    *arena_push(arena, variable->labels, count) = node_text(arena, node);
    return add_part(scope, arena, node, variable);
}

static bool add_bound_columns(const Scope *scope, Arena *arena, const Node *call, Variable *variable) {
    for (size_t i = 0, end; i < call->count; i = end) {
        Choice choice = {0};
        const Node *node = call->children[i];
        end = i + 1;
        if (choice_is_plural(node)) {
            while (end < call->count && node_is(call->children[end], OP_SUBTRACT) &&
                   call->children[end]->count == 1)
                end++;
            if (!choice_resolve(scope, call->children + i, end - i, ANY_TYPE, "cbind", &choice))
                return false;
        } else if (!add_labelled_part(scope, arena, node, variable)) {
            return false;
        }
        for (size_t k = 0; k < choice.count; k++)
            if (!add_labelled_part(
                    scope, arena,
                    node_column(scope->arena, node->span, table_name(scope->table, choice.at[k])), variable))
                return false;
    }
    return variable->part_count > 0 ||
           refuse_at(scope->ctx, call->span, "`cbind` is empty; name its columns, as in cbind(yes, no)");
}

static bool add_polynomial(const Scope *scope, Arena *arena, const Node *call, Variable *variable) {
    static const Function poly = {"poly", .parameters = {"x", "degree", "raw"}, .required = 2};
    const Node *arguments[MOST_PARAMETERS];
    double degree, raw = 0;
    if (!function_match(scope, call, &poly, arguments) ||
        !eval_whole(scope, arguments[1], "poly", 1, MOST_DEGREE, &degree) ||
        (arguments[2] && !eval_whole(scope, arguments[2], "raw", 0, 1, &raw)))
        return false;
    variable->polynomial = arena_make(arena, Polynomial, 1);
    *variable->polynomial = (Polynomial){.degree = (size_t)degree, .raw = raw != 0};
    variable->labels = arena_make(arena, const char *, (size_t)degree);
    for (size_t i = 0; i < (size_t)degree; i++)
        variable->labels[i] = arena_text(arena, NUMBER((double)i + 1));
    return add_part(scope, arena, arguments[0], variable);
}

static bool evaluate_parts(const Scope *scope, Arena *arena, Variable *variable) {
    variable->width = variable->part_count;
    variable->columns = arena_make(arena, Column *, variable->width);
    for (size_t i = 0; i < variable->width; i++) {
        const Node *part = variable->parts[i];
        Column *column = variable->columns[i] = eval_column(scope, part);
        if (!column)
            return false;
        if (column->type == TYPE_FACTOR && variable->labels)
            return refuse_at(scope->ctx, part->span,
                             "`%s` needs numbers, but `%s` is a factor; number() reads its text as numbers",
                             variable->name, node_text(scope->arena, part));
    }
    return true;
}

bool variable_start(const Scope *scope, Arena *arena, const Node *node, const char *name,
                    Variable *variable) {
    *variable = (Variable){.name = name, .span = node->span};
    bool ok = node_is_call(node, "cbind")  ? add_bound_columns(scope, arena, node, variable)
              : node_is_call(node, "poly") ? add_polynomial(scope, arena, node, variable)
                                           : add_part(scope, arena, node, variable);
    return ok && evaluate_parts(scope, arena, variable);
}

static const Node *bracketed(Arena *arena, const Node *node) {
    return node_new(arena, NODE_BRACKETS, node->span, &node, 1);
}

/* Rewrites scale(x) as ((x) - mean) / sd, and center(x) likewise, with the constants of `rows`. Returns the
 * node itself if it has neither. */
static const Node *fix_constants(const Scope *scope, Arena *arena, const Rows *rows, const Node *node) {
    const Node *fixed = node;
    for (size_t i = 0; i < node->count; i++) {
        const Node *child = fix_constants(scope, arena, rows, node->children[i]);
        if (!child)
            return NULL;
        if (child != node->children[i]) {
            fixed = fixed == node ? node_rebuild(arena, node, NULL) : fixed;
            fixed->children[i] = child;
        }
    }
    bool scaled = node_is_call(node, "scale");
    if (!scaled && !node_is_call(node, "center"))
        return fixed;
    const Node *inner =
        fixed->children[0]->kind == NODE_PAIR ? fixed->children[0]->children[1] : fixed->children[0];
    const Column *all = eval_column(scope, inner);
    g_autoptr(Column) x = all ? column_take(scope->ctx, all, rows) : NULL;
    double mean, sd = 1;
    if (!x || !grouped_means(scope->ctx, one_group(x->length), x->numbers, &mean, NULL) ||
        (scaled && !grouped_sds(scope->ctx, one_group(x->length), x->numbers, &mean, &sd)))
        return NULL;
    if (!(sd > 0))
        return refuse_null_at(
            scope->ctx, node->span,
            "`%s` does not vary in the rows of the fit, so it cannot be scaled; leave it out",
            node_text(scope->arena, inner));
    const Node *centred = node_binary(arena, OP_SUBTRACT, bracketed(arena, inner),
                                      node_value(arena, node->span, value_number(mean)));
    return bracketed(arena, node_binary(arena, OP_DIVIDE, bracketed(arena, centred),
                                        node_value(arena, node->span, value_number(sd))));
}

bool variable_take(Context *ctx, Arena *arena, const Rows *rows, Variable *variable) {
    Column **taken = arena_make(arena, Column *, variable->width);
    for (size_t i = 0; i < variable->width; i++)
        if (!(taken[i] = column_keep(arena, column_take(ctx, variable->columns[i], rows))))
            return false;
    variable->columns = taken;
    return true;
}

typedef struct {
    const Variable *variable;
    const double *x;
} Expansion;

static void expand_range(void *data, Range range) {
    const Expansion *job = data;
    double *out[MOST_DEGREE];
    for (size_t i = 0; i < job->variable->width; i++)
        out[i] = job->variable->columns[i]->numbers + range.start;
    polynomial_evaluate(job->variable->polynomial, job->x + range.start, range.end - range.start, out);
}

static bool expand_polynomial(Context *ctx, Arena *arena, Variable *variable) {
    const Column *x = variable->columns[0];
    variable->width = variable->polynomial->degree;
    variable->columns = arena_make(arena, Column *, variable->width);
    for (size_t i = 0; i < variable->width; i++)
        if (!(variable->columns[i] = column_keep(arena, column_new(ctx, TYPE_NUMBER, x->length))))
            return false;
    return parallel_rows(ctx, x->length, 5.0 * (double)variable->width, expand_range,
                         &(Expansion){variable, x->numbers});
}

/* A frozen tree outlives its script, so it may point at no place in it. */
static void forget_spans(const Node *node) {
    ((Node *)node)->span = NO_SPAN;
    for (size_t i = 0; i < node->count; i++)
        forget_spans(node->children[i]);
}

bool variable_finish(const Scope *scope, Arena *arena, const Rows *rows, Variable *variable) {
    Context *ctx = scope->ctx;
    for (size_t i = 0; i < variable->part_count; i++) {
        const Node *fixed = fix_constants(scope, arena, rows, variable->parts[i]);
        if (!fixed || (fixed != variable->parts[i] && !(variable->columns[i] = eval_column(scope, fixed))))
            return false;
        forget_spans(variable->parts[i] = fixed);
    }
    if (!variable_take(ctx, arena, rows, variable))
        return false;
    const Column *first = variable->columns[0];
    if (first->type == TYPE_FACTOR)
        return (variable->columns[0] = column_keep(arena, factor_drop_unused(ctx, first)));
    if (!variable->polynomial)
        return true;
    if (!polynomial_fit(ctx, arena, variable->polynomial, first->numbers, first->length))
        return context_prefix(ctx, "in `%s`, ", variable->name) || context_place(ctx, variable->span);
    return expand_polynomial(ctx, arena, variable);
}

static Column *match_levels(Context *ctx, const Variable *fitted, const Column *column) {
    const Column *original = fitted->columns[0];
    g_autoptr(Column) factor = factor_of(ctx, column);
    g_autoptr(Column) used = factor ? factor_drop_unused(ctx, factor) : NULL;
    for (int32_t code = 0; used && code < used->levels->count; code++)
        if (levels_require(ctx, original->levels, levels_text(used->levels, code), fitted->name,
                           "fitted level") == NO_LEVEL)
            return NULL;
    Column *matched = used ? factor_relevel(ctx, used, original->levels) : NULL;
    if (matched)
        matched->coding = original->coding;
    return matched;
}

bool variable_replay(const Scope *scope, Arena *arena, const Variable *fitted, Variable *variable) {
    Context *ctx = scope->ctx;
    *variable = *fitted;
    if (!evaluate_parts(scope, arena, variable) || !variable_take(ctx, arena, NULL, variable))
        return false;
    const Column *first = variable->columns[0];
    if (variable_is_factor(fitted))
        return (variable->columns[0] = column_keep(arena, match_levels(ctx, fitted, first)));
    if (first->type == TYPE_FACTOR)
        return refuse(
            ctx,
            "`%s` was fitted as a %s, but here it is text; correct it, or convert it with number() or date()",
            fitted->name, type_name(fitted->columns[0]->type));
    return !variable->polynomial || expand_polynomial(ctx, arena, variable);
}
