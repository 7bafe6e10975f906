#include "multivar/permanova.h"
#include "command/multivar/distance_terms.h"
#include "command/multivar/permutations.h"
#include "multivar/explain_tests.h"

static bool run(Call *call) {
    const Node *strata = option_node(call, "strata");
    DistanceTerms terms;
    if (!distance_terms_read(call, strata, &terms))
        return false;
    const ModelFrame *frame = terms.frame;
    call->result->kind = &permanova_kind;
    result_heading(call->result, "PERMANOVA: %s", terms.text);
    result_say(call->result, "%s%s", terms.distances->title,
               frame->formula.term_count > 1 ? "; each term after those above it" : "");
    Permutations permutations;
    return permutations_read(call, frame->count, strata ? frame->extras : NULL, &permutations) &&
           permanova(call->ctx, terms.distances, frame, permutations, call->result);
}

static const Option options[] = {PERMUTATIONS_OPTION, STRATA_OPTION, {0}};

const Command permanova_command = {
    .name = "permanova",
    .usage = "DISTANCES ~ TERMS",
    .summary = "test terms against dissimilarities, by permutation",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = options,
    .run = run,
};
