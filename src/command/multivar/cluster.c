#include "command/call.h"
#include "multivar/clustering.h"

static bool run(Call *call) {
    const Result *given = call_result(call, 0, &distances_kind, NULL);
    if (!given)
        return false;
    const Distances *distances = given->object;
    size_t groups = option_given(call, "groups") ? (size_t)option_number(call, "groups") : 0;
    if (groups > distances->triangle.size)
        return refuse_at(call->ctx, option_span(call, "groups"),
                         "`groups` is %zu, but there are only %zu rows; ask for fewer", groups,
                         distances->triangle.size);
    return clustering_report(call->ctx, distances, (Linkage)option_choice(call, "linkage"), groups,
                             call->result);
}

static const Option options[] = {
    {"linkage", OPTION_WORD, "how far apart two clusters are", .words = LINKAGE_WORDS},
    {"groups", OPTION_WHOLE, "cut the tree into this many", .fallback = NAN, .low = 1},
    {0},
};

const Command cluster_command = {
    .name = "cluster",
    .usage = "[DISTANCES]",
    .summary = "join the rows into a tree of clusters",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
