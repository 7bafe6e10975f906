/* Reads the ordination that a plot shows. */
#include "command/plot/request.h"
#include "plot/scree.h"

bool read_scree(Request *request) {
    if (request_count(request) > 1)
        return request_refuse_usage(request);
    if (!request_forbid_rows(request, "the eigenvalues are found already",
                             "make the ordination again on those rows"))
        return false;
    const Result *result = call_result(request->call, request->first, &ordination_kind, NULL);
    return arena_own(request->plot.arena, result_ref(result), result_unref) &&
           plot_scree(&request->plot, result->object);
}
