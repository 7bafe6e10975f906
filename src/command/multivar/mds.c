#include "command/call.h"
#include "multivar/scaling.h"

static bool read_scaling_options(const Call *call, Scaling *scaling) {
    const Distances *distances = scaling->distances;
    size_t rows = distances->triangle.size;
    bool nonmetric = option_choice(call, "method") == 1;
    scaling->dims = (size_t)option_number(call, "dims");
    scaling->starts = nonmetric ? (size_t)option_number(call, "starts") : 0;
    if (!nonmetric && option_given(call, "starts"))
        return refuse_at(call->ctx, option_span(call, "starts"),
                         "classical scaling has one solution, and needs no `starts`; add method=nonmetric");
    if (scaling->dims >= rows)
        return refuse_at(call->ctx, option_span(call, "dims"),
                         "%zu rows span at most %zu dimension%s; give dims=%zu, or use more rows", rows,
                         rows - 1, text_plural(rows - 1), rows - 1);
    double sd = 1;
    return distances_require_spread(call->ctx, distances) &&
           (!nonmetric || distances_sd(call->ctx, distances, &sd)) &&
           (sd > 0 || refuse(call->ctx, "the dissimilarities are all equal, so they have no order for a "
                                        "nonmetric map to follow; use another measure, or more columns"));
}

static bool run(Call *call) {
    Result *result = call->result;
    const Result *given = call_result(call, 0, &distances_kind, NULL);
    if (!given)
        return false;
    arena_own(result->arena, result_ref(given), result_unref);
    Scaling *scaling = arena_make(result->arena, Scaling, 1);
    scaling->distances = given->object;
    if (!read_scaling_options(call, scaling))
        return false;
    size_t asked = scaling->dims;
    if (!(scaling->starts
              ? scaling_nonmetric(call->ctx, result->arena, scaling, random_bits(call->scope.random))
              : scaling_classical(call->ctx, result->arena, scaling)))
        return false;
    if (scaling->dims < asked)
        result_note(result, "Only %zu eigenvalue%s positive, so the map has no more axes.", scaling->dims,
                    scaling->dims == 1 ? " is" : "s are");
    return scaling_report(call->ctx, scaling, result);
}

static const Option options[] = {
    {"method", OPTION_WORD, "follow the dissimilarities, or only their order",
     .words = "classical|nonmetric"},
    {"dims", OPTION_WHOLE, "how many axes", .fallback = 2, .low = 1},
    {"starts", OPTION_WHOLE, "how many searches for a nonmetric map", .fallback = 20, .low = 1},
    {0},
};

const Command mds_command = {
    .name = "mds",
    .usage = "[DISTANCES]",
    .summary = "map the rows so that distances follow their dissimilarities",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
