#include "multivar/dispersion.h"
#include "command/multivar/distance_terms.h"
#include "frame/factor.h"
#include "multivar/explain_tests.h"

static bool run(Call *call) {
    DistanceTerms terms;
    if (!distance_terms_read(call, NULL, &terms))
        return false;
    const Variable *variable = terms.frame->variables;
    if (terms.frame->formula.variable_count != 1 || variable->width != 1)
        return refuse_at(
            call->ctx, call->arguments[0]->span,
            "`dispersion` compares the groups of one column; join several, as in `d ~ paste(a, b)`");
    call->result->kind = &dispersion_kind;
    result_heading(call->result, "Dispersion within groups: %s", terms.text);
    result_say(call->result, "%s", terms.distances->title);
    g_autoptr(Column) groups = factor_of(call->ctx, variable->columns[0]);
    return groups && dispersion(call->ctx, terms.distances, groups, variable->name, call->result);
}

const Command dispersion_command = {
    .name = "dispersion",
    .usage = "DISTANCES ~ GROUP",
    .summary = "test whether groups differ in their multivariate spread",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .run = run,
};
