#include "multivar/mantel.h"
#include "command/multivar/permutations.h"
#include "multivar/explain_tests.h"

static bool read_matrices(Call *call, MantelRequest *request) {
    const Node *nodes[] = {call->arguments[0], call->arguments[1], option_node(call, "given")};
    for (size_t i = 0; i < G_N_ELEMENTS(nodes) && nodes[i]; request->count = ++i) {
        const Result *result = call_result_named(call, nodes[i], &distances_kind, &request->names[i]);
        if (!result)
            return false;
        request->distances[i] = i == 0
                                    ? result->object
                                    : distances_align(call->ctx, call->arena, request->distances[0],
                                                      request->names[0], result->object, request->names[i]);
        if (!request->distances[i])
            return context_place(call->ctx, nodes[i]->span);
        const Table *first = request->distances[0]->source;
        if (request->distances[i]->source->origin != first->origin)
            result_note(call->result,
                        "`%s` and `%s` come from different tables, so their rows were paired by %s.",
                        request->names[0], request->names[i], first->labels ? "label" : "number");
    }
    return request->count >= 2;
}

static bool run(Call *call) {
    MantelRequest request = {.by_ranks = option_choice(call, "method") == 1};
    if (!read_matrices(call, &request))
        return false;
    Result *result = call->result;
    call->result->kind = &mantel_kind;
    const char *const *names = request.names;
    if (request.count == 3)
        result_heading(result, "Partial Mantel test: %s and %s, given %s", names[0], names[1], names[2]);
    else
        result_heading(result, "Mantel test: %s and %s", names[0], names[1]);
    size_t rows = request.distances[0]->triangle.size;
    if (rows <= request.count)
        return refuse(call->ctx, "this test needs at least %zu rows, and `%s` has %zu; use more rows",
                      request.count + 1, names[0], rows);
    Permutations permutations;
    double statistic, p;
    if (!permutations_read(call, rows, NULL, &permutations) ||
        !mantel(call->ctx, request, permutations, &statistic, &p))
        return false;
    result_number(result, "n", (double)rows);
    result_number(result, "statistic", statistic);
    result_number(result, "p", p);
    result_show_values(result, request.by_ranks ? "Spearman's rho = {statistic}, one-sided p {=p}"
                                                : "Pearson's r = {statistic}, one-sided p {=p}");
    return true;
}

static const Option options[] = {
    {"given", OPTION_NAME, "a third distance matrix, to hold constant"},
    {"method", OPTION_WORD, "by values, or by ranks", .words = "pearson|spearman"},
    PERMUTATIONS_OPTION,
    {0},
};

const Command mantel_command = {
    .name = "mantel",
    .usage = "DISTANCES DISTANCES",
    .summary = "test the correlation between two distance matrices",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 2,
    .most = 2,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
