#include "command/stats/matrices.h"
#include "stats/association_sentences.h"

static bool run(Call *call) {
    static const char *const titles[] = {"Pearson's correlations", "Spearman's rank correlations",
                                         "Kendall's rank correlations (tau-b)"};
    static const char *const symbols[] = {"r", "rho", "tau"};
    Association association = {.kind = COMOMENT_CORRELATION,
                               .method = (CorrelationMethod)option_choice(call, "method")};
    bool em = option_choice(call, "missing") == MISSING_EM;
    if (em && association.method != METHOD_PEARSON)
        return refuse_at(call->ctx, option_span(call, "missing"),
                         "EM estimates only Pearson's correlations; for ranks, use `missing=pairwise`");
    if (!matrix_compute(call, titles[association.method], &association))
        return false;
    Result *result = call->result;
    Table *matrix = association_matrix(call->ctx, &association);
    bool shows_matrix = association.data->count > 2 || em;
    if (!(shows_matrix ? result_show_table(result, "matrix", matrix, MATRIX_STYLE)
                       : result_table(result, "matrix", matrix)))
        return false;
    double level = option_number(call, "level");
    explainable_correlations(result, association.method, level);
    Table *pairs = association_pairs(call->ctx, &association, level);
    if (em)
        return result_table(result, "pairs", pairs);
    if (association.rows < 3)
        result_note(result, "Two rows always lie on a line, so their correlation has no test or interval.");
    TableStyle style = {.headings = arena_printf(call->arena, "a=,b=,r=%s,%s", symbols[association.method],
                                                 interval_headings(call->arena, level)),
                        .keys = 2,
                        .show_missing = true};
    return result_show_table(result, "pairs", pairs, style);
}

static const Option options[] = {
    {"method", OPTION_WORD, "by values, or by ranks", .words = "pearson|spearman|kendall"},
    MISSING_OPTION,
    {0},
};

const Command cor_command = {
    .name = "cor",
    .usage = "[COLUMNS]",
    .summary = "give correlations, and test them",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
