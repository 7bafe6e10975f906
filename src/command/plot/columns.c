/* Reads the columns that a plot is made from. */
#include "plot/columns.h"
#include "command/plot/request.h"

bool request_variable(Request *request, const Scope *scope, const Node *node, Variable *variable) {
    Arena *arena = request->plot.arena;
    const Column *column = eval_column(scope, node);
    *variable =
        (Variable){node_text(arena, node_bare(node)), column ? column_keep(arena, column_ref(column)) : NULL};
    return column;
}

/* Several columns make a group of each combination. */
static bool read_groups(Request *request, const Scope *scope, const Node *by, Variable *group) {
    size_t count;
    const Node *const *items = list_items(&by, &count);
    if (count == 0)
        return refuse_at(scope->ctx, by->span, "`by` is empty; name a column to group by");
    const Table *keys = choice_table(scope, items, count, ANY_TYPE, "by");
    return keys && plot_cross(&request->plot, keys, group);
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
    const Node *labels = option_node(request->call, "labels");
    Variable named = {0};
    if ((by && !read_groups(request, scope, by, &cases->group)) ||
        (labels && !request_variable(request, scope, labels, &named)))
        return false;
    cases->labels = named.column;
    return true;
}

/* `x`, or `y ~ x`. */
static bool read_columns(Request *request, Cases *cases) {
    const Scope *scope = &request->call->scope;
    if (request_count(request) != 1)
        return request_refuse_usage(request);
    const Node *node = request_argument(request, 0);
    if (!request_cases(request, scope, cases))
        return false;
    if (!node_is(node, OP_TILDE))
        return request_variable(request, scope, node, &cases->x);
    if (node->count != 2)
        return request_refuse_usage(request);
    return request_variable(request, scope, node->children[0], &cases->y) &&
           request_variable(request, scope, node->children[1], &cases->x);
}

bool read_suitable(Request *request) {
    Cases cases = {0};
    return read_columns(request, &cases) && (cases.y.column || request_refuse_usage(request)) &&
           plot_scatter(&request->plot, cases);
}
