/* Reads the columns that a plot is made from. */
#include "command/columns.h"
#include "command/plot/request.h"

/* An expression on the scope's rows, kept with the result. */
static bool request_variate(Request *request, const Scope *scope, const Node *node, Variate *variate) {
    Arena *arena = request->plot.arena;
    const Column *column = eval_column(scope, node);
    *variate =
        (Variate){node_text(arena, node_bare(node)), column ? column_keep(arena, column_ref(column)) : NULL};
    return column;
}

/* Several columns make a group of each combination. */
static bool read_groups(Request *request, const Scope *scope, const Node *by, Variate *group) {
    const Table *keys = by_columns(scope, by);
    return keys && plot_cross(&request->plot, keys, group);
}

static bool read_labels(Request *request, const Scope *scope, Cases *cases) {
    const Node *node = option_node(request->call, "labels");
    Variate labels = {0};
    if (node && !request_variate(request, scope, node, &labels))
        return false;
    if (!node && scope->table->labels)
        return (cases->labels = column_keep(request->plot.arena,
                                            column_take(scope->ctx, scope->table->labels, scope->rows)));
    cases->labels = labels.column;
    return true;
}

bool request_cases(Request *request, const Scope *scope, Cases *cases) {
    Plot *plot = &request->plot;
    if (!scope_require_table(scope, NO_SPAN))
        return false;
    plot->figure->table = table_keep(plot->arena, table_ref(scope->table));
    Rows *rows = arena_own(plot->arena, rows_new(scope->ctx, scope_rows(scope)), rows_unref);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows->count; i++)
        rows->at[i] = rows_at(scope->rows, i);
    *cases = (Cases){.count = rows->count, .rows = rows};
    const Node *by = option_node(request->call, "by");
    return (!by || read_groups(request, scope, by, &cases->group)) && read_labels(request, scope, cases);
}

/* `x`, or `y ~ x`; where `crossed`, `y ~ x + group` too. */
static bool read_columns(Request *request, bool crossed, Cases *cases) {
    const Scope *scope = &request->call->scope;
    const Node *node = request_count(request) == 1 ? request_argument(request, 0) : NULL;
    if (!node || (node_is(node, OP_TILDE) && node->count != 2))
        return request_refuse_usage(request);
    if (!request_cases(request, scope, cases))
        return false;
    if (!node_is(node, OP_TILDE))
        return request_variate(request, scope, node, &cases->x);
    const Node *right = node->children[1];
    if (right->count == 2 &&
        (node_is(right, OP_ADD) || node_is(right, OP_MULTIPLY) || node_is(right, OP_COLON))) {
        if (!crossed || cases->group.column || node_is(right->children[0], right->op))
            return refuse_at(
                scope->ctx, right->span,
                "this plot has no place for all of `%s`; give one term and put the groups in `by=`, "
                "or write `I(...)` for arithmetic",
                node_text(scope->arena, right));
        if (!request_variate(request, scope, right->children[1], &cases->group))
            return false;
        right = right->children[0];
    }
    return request_variate(request, scope, node->children[0], &cases->y) &&
           request_variate(request, scope, right, &cases->x);
}

bool request_weights(Request *request, Cases *cases) {
    const Node *node = option_node(request->call, "weights");
    const Column *weights = node ? eval_numbers(&request->call->scope, node, "weights") : NULL;
    for (size_t i = 0; weights && i < weights->length; i++)
        if (weights->numbers[i] < 0)
            return refuse_at(request->call->ctx, node->span,
                             "`weights` are counts, but row %u has %s; leave it out with `if`",
                             cases->rows->at[i] + 1, NUMBER(weights->numbers[i]));
    cases->weights = weights ? column_keep(request->plot.arena, column_ref(weights)) : NULL;
    return weights || !node;
}

bool read_one_column(Request *request) {
    Cases cases = {0};
    return read_columns(request, false, &cases) && (!cases.y.column || request_refuse_usage(request)) &&
           request_weights(request, &cases) && request->kind->draw(&request->plot, cases);
}

bool read_two_columns(Request *request) {
    Cases cases = {0};
    return read_columns(request, false, &cases) && (cases.y.column || request_refuse_usage(request)) &&
           request->kind->draw(&request->plot, cases);
}

bool read_by_factors(Request *request) {
    Cases cases = {0};
    if (!read_columns(request, true, &cases))
        return false;
    if (!cases.y.column) {
        cases.y = cases.x;
        cases.x = (Variate){0};
    }
    return request->kind->draw(&request->plot, cases);
}

static bool draw_as(Request *request, const char *kind_name, Cases cases) {
    request->kind = plot_kind(kind_name, NULL);
    return request_check_options(request) && request_weights(request, &cases) &&
           request->kind->draw(&request->plot, cases);
}

bool read_suitable(Request *request) {
    Cases cases = {0};
    if (!read_columns(request, false, &cases) || !cases.x.column)
        return false;
    bool x_is_factor = cases.x.column->type == TYPE_FACTOR && !cases.x.column->mixed;
    if (!cases.y.column)
        return draw_as(request, x_is_factor ? "bar" : "hist", cases);
    bool y_is_factor = cases.y.column->type == TYPE_FACTOR && !cases.y.column->mixed;
    if (x_is_factor && y_is_factor && !cases.group.column) {
        cases.group = cases.y;
        cases.y = (Variate){0};
        return draw_as(request, "bar", cases);
    }
    return draw_as(request, x_is_factor && !y_is_factor ? "box" : "scatter", cases);
}
