/* Reads the table of counts that a mosaic shows. */
#include "command/plot/request.h"
#include "frame/empty.h"
#include "plot/mosaic.h"

bool read_mosaic_columns(Request *request) {
    Call *call = request->call;
    Cases cases = {0};
    if (request_count(request) == 0)
        return request_refuse_usage(request);
    if (!request_cases(request, &call->scope, &cases) || !request_weights(request, &cases))
        return false;
    const Table *factors = choice_table(&call->scope, call->arguments + request->first,
                                        request_count(request), ANY_TYPE, "plot");
    if (!factors || !table_require_values(call->ctx, factors))
        return false;
    if (factors->count < 2 || factors->count > MOST_FACTORS)
        return refuse(call->ctx, "a mosaic of columns takes two or three, not %zu; %s", factors->count,
                      factors->count < 2 ? "for one, use `plot bar`"
                                         : "for more, plot a model from `loglin`");
    const Counts *counts =
        counts_of_rows(call->ctx, call->arena, factors, cases.weights ? cases.weights->numbers : NULL, false);
    if (!counts)
        return false;
    result_dropped_from(call->result, counts->dropped, factors);
    return plot_mosaic_of_counts(&request->plot, counts);
}

bool read_mosaic_of_table(Request *request) {
    Call *call = request->call;
    if (request_count(request) > 1)
        return request_refuse_usage(request);
    if (!request_forbid_rows(request, "the table is counted already", "make it again on those rows"))
        return false;
    const Result *result = call_result(call, request->first, &counts_kind, NULL);
    return result && plot_mosaic_of_counts(&request->plot, result->object);
}

bool read_mosaic_of_model(Request *request) {
    Cases cases = {0};
    const Model *model = request_model(request, 0, &cases);
    return model && plot_mosaic_of_model(&request->plot, model);
}

const char *usual_view_of_table(const Result *result) {
    (void)result;
    return "mosaic";
}
