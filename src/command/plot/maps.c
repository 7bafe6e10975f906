/* Reads the result whose map a plot shows, and the dimensions to show. */
#include "command/own_rows.h"
#include "command/plot/request.h"
#include "lang/reference.h"
#include "plot/map.h"

#define WAY_OUT "fit a model with a `dist` term, or make an ordination"

static bool has_map(const Result *result) {
    return result->map_count > 0;
}

static const Result *read_mapped(const Request *request) {
    Call *call = request->call;
    const char *kind = request->kind->name;
    if (request_count(request) == 0) {
        const Recent *latest = workspace_latest_that(call->workspace, NULL, has_map);
        return latest
                   ? latest->result
                   : refuse_null(call->ctx, "`plot %s` needs a map, and there is none yet; " WAY_OUT, kind);
    }
    const Node *node = node_bare(request_argument(request, 0));
    const Result *result = reference_result(&call->scope, node);
    if (result && !has_map(result))
        return refuse_null_at(call->ctx, node->span, "`plot %s` needs a map, and `%s` has none; " WAY_OUT,
                              kind, node_word(node));
    return result;
}

static bool read_projection(const Call *call, Projection *projection) {
    const Node *node = option_node(call, "dims");
    const Column *dims = node ? eval_number_list(&call->scope, node, "dims") : NULL;
    if (!dims)
        return !node;
    bool usable = dims->length == 1 || (dims->length == 2 && dims->numbers[0] != dims->numbers[1]);
    for (size_t i = 0; usable && i < dims->length; i++) {
        double dim = dims->numbers[i];
        if ((usable = dim >= 1 && dim <= INT32_MAX && dim == floor(dim)))
            projection->dims[projection->count++] = (size_t)dim - 1;
    }
    return usable ||
           refuse_at(call->ctx, node->span,
                     "`dims` names two different dimensions, as in `dims=[1, 3]`, or one to draw on a line");
}

static bool asks_for_rows(const Call *call) {
    return call_chooses_rows(call) || option_given(call, "by") || option_given(call, "labels");
}

/* Wherever their groups and labels are read, the rows keep the numbers that they have in the result. */
static bool read_rows(Request *request, const Result *result, MapRows *rows) {
    Call *call = request->call;
    Plot *plot = &request->plot;
    const Map *map = result->maps;
    Scope scope = scope_on(&call->scope, map->source, map->rows);
    g_autoptr(Table) own = table_on_rows(call->ctx, map->source, map->rows);
    if (!own ||
        (asks_for_rows(call) &&
         !own_rows_scope(call, (OwnRows){map->source, map->rows, result->command},
                         (const Node *[]){option_node(call, "by"), option_node(call, "labels")}, &scope)) ||
        !request_cases(request, &scope, &rows->cases))
        return false;
    rows->picked =
        arena_own(plot->scratch, table_match_rows(call->ctx, scope.table, rows->cases.rows, own), rows_unref);
    if (!rows->picked)
        return false;
    if (map->groups && !option_given(call, "by")) {
        rows->cases.group = (Variate){
            map->groups_name, column_keep(plot->arena, column_take(call->ctx, map->groups, rows->picked))};
        if (!rows->cases.group.column)
            return false;
    }
    plot->figure->table = map->source;
    rows->cases.rows = arena_own(plot->arena, rows_within(call->ctx, map->rows, rows->picked), rows_unref);
    if (!plot->label_all)
        rows->cases.labels =
            column_keep(plot->arena, column_take(call->ctx, map->sets->labels, rows->picked));
    return rows->cases.rows && rows->cases.labels;
}

static bool read_map(Request *request, MapView view) {
    Call *call = request->call;
    Plot *plot = &request->plot;
    if (request_count(request) > 1)
        return request_refuse_usage(request);
    if (option_given(call, "log"))
        return refuse_at(call->ctx, option_span(call, "log"),
                         "a log scale would distort a map's distances; remove `log`");
    Projection projection = {0};
    const Result *result = read_mapped(request);
    if (!result || !read_projection(call, &projection))
        return false;
    arena_own(plot->arena, result_ref(result), result_unref);
    bool of_rows = result->maps->source;
    if (!of_rows && asks_for_rows(call))
        return refuse(call->ctx, "this map shows levels, not rows, so `if`, `data=`, `by=` and `labels=` "
                                 "have no place; remove them");
    MapRows rows;
    if (of_rows && !read_rows(request, result, &rows))
        return false;
    for (const Warning *warning = result->warnings; warning < result->warnings + result->warning_count;
         warning++)
        if (g_strv_contains((const char *[]){"not_converged", "aliased", "high_stress", NULL}, warning->code))
            result_warn(call->result, warning->code, "%s", warning->message);
    return plot_maps(plot, result->maps, result->map_count, view, projection, of_rows ? &rows : NULL);
}

bool read_scaling(Request *request) {
    return read_map(request, VIEW_SCALING);
}

bool read_biplot(Request *request) {
    return read_map(request, VIEW_BIPLOT);
}
