/* Reads the clustering or the scaling that a plot shows. */
#include "command/own_rows.h"
#include "command/plot/request.h"
#include "plot/dendrogram.h"
#include "plot/shepard.h"

static const Result *read_subject(Request *request, bool (*suits)(const Result *), const ResultKind *kind) {
    Call *call = request->call;
    if (request_count(request) > 1) {
        request_refuse_usage(request);
        return NULL;
    }
    if (!request_forbid_rows(request,
                             arena_printf(call->arena, "a %s is plotted at its own rows", kind->noun),
                             "give them to `dist`"))
        return NULL;
    const Result *result = call_result_that(call, request->first, suits, kind, NULL);
    return arena_own(request->plot.arena, result_ref(result), result_unref);
}

static bool is_clustering(const Result *result) {
    return result->kind == &clustering_kind;
}

static bool is_scaling(const Result *result) {
    return scaling_of(result);
}

bool read_dendrogram(Request *request) {
    const Result *result = read_subject(request, is_clustering, &clustering_kind);
    if (!result)
        return false;
    const Clustering *tree = result->object;
    Call *call = request->call;
    Scope scope = scope_on(&call->scope, tree->source, tree->rows);
    const Node *read[] = {option_node(call, "by"), option_node(call, "labels")};
    OwnRows own = {tree->source, tree->rows, "dist", .needs_all = true};
    Cases cases;
    if (((read[0] || read[1]) && !own_rows_scope(call, own, read, &scope)) ||
        !request_cases(request, &scope, &cases))
        return false;
    request->plot.figure->table = tree->source;
    cases.rows = tree->rows;
    return plot_dendrogram(&request->plot, tree, cases);
}

bool read_shepard(Request *request) {
    static const ResultKind scaling_kind = {"scaling of dissimilarities", "make one with `mds`"};
    const Result *result = read_subject(request, is_scaling, &scaling_kind);
    return result && plot_shepard(&request->plot, scaling_of(result));
}

const char *usual_view_of_clustering(const Result *result) {
    (void)result;
    return "dendrogram";
}
