/* Reads the result whose map a plot shows, and the dimensions to show. */
#include "command/plot/request.h"
#include "lang/reference.h"
#include "plot/map.h"

#define WAY_OUT "fit a model with a `dist` term, or make an ordination"

static const Result *latest_with_map(const Workspace *workspace) {
    for (; workspace; workspace = workspace->under)
        for (size_t i = workspace->recent_count; i-- > 0;)
            if (workspace->recent[i].result->map_count > 0)
                return workspace->recent[i].result;
    return NULL;
}

static const Result *read_mapped(const Request *request) {
    Call *call = request->call;
    const char *kind = request->kind->name;
    if (request_count(request) == 0) {
        const Result *latest = latest_with_map(call->workspace);
        return latest
                   ? latest
                   : refuse_null(call->ctx, "`plot %s` needs a map, and there is none yet; " WAY_OUT, kind);
    }
    const Node *node = node_bare(request_argument(request, 0));
    const Result *result = reference_result(&call->scope, node);
    if (result && result->map_count == 0)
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

static bool read_map(Request *request, MapView view) {
    Call *call = request->call;
    Plot *plot = &request->plot;
    if (request_count(request) > 1)
        return request_refuse_usage(request);
    if (call->statement->condition || option_given(call, "data"))
        return refuse(call->ctx,
                      "a map shows its result's own points, so `if` and `data=` have no place; remove them");
    if (option_given(call, "log"))
        return refuse_at(call->ctx, option_span(call, "log"),
                         "a log scale would distort a map's distances; remove `log`");
    Projection projection = {0};
    const Result *result = read_mapped(request);
    if (!result || !read_projection(call, &projection))
        return false;
    arena_own(plot->arena, result_ref(result), result_unref);
    for (const Warning *warning = result->warnings; warning < result->warnings + result->warning_count;
         warning++)
        if (g_strv_contains((const char *[]){"not_converged", "aliased", "high_stress", NULL}, warning->code))
            result_warn(call->result, warning->code, "%s", warning->message);
    return plot_maps(plot, result->maps, result->map_count, view, projection);
}

bool read_scaling(Request *request) {
    return read_map(request, VIEW_SCALING);
}

bool read_biplot(Request *request) {
    return read_map(request, VIEW_BIPLOT);
}
