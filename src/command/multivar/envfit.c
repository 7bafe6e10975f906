#include "multivar/envfit.h"
#include "command/multivar/permutations.h"
#include "command/own_rows.h"
#include "multivar/explain_tests.h"

static bool require_single_columns(Call *call, const ModelFrame *frame, Span span) {
    const Formula *formula = &frame->formula;
    for (const Term *term = formula->terms; term < formula->terms + formula->term_count; term++)
        if (term->count > 1 || frame->variables[term->variables[0]].width > 1)
            return refuse_at(call->ctx, span,
                             "`envfit` takes one column at a time, but `%s` is several; cross factors with "
                             "paste(), or use `rda`",
                             term_name(call->arena, formula, *term));
    return true;
}

static bool run(Call *call) {
    call->result->kind = &envfit_kind;
    const Node *formula = node_bare(call->arguments[0]), *strata = option_node(call, "strata");
    if (!node_is(formula, OP_TILDE) || formula->count != 2)
        return refuse_at(
            call->ctx, formula->span,
            "`envfit` needs an ordination and terms; write `p = pca COLUMNS`, and then `envfit p ~ x + g`");
    const Result *source = call_result_named(call, formula->children[0], &ordination_kind, NULL);
    if (!source)
        return false;
    const Ordination *ordination = source->object;
    if (!ordination->source)
        return refuse_at(call->ctx, formula->children[0]->span,
                         "the points of a table of counts are levels, not rows; make the counts columns with "
                         "`aggregate` and `wide`, and use `ca` on those");
    const Rows *picked;
    const ModelFrame *frame = own_rows_terms(
        call, (OwnRows){ordination->source, ordination->rows, source->command}, formula, strata, &picked);
    if (!frame || !require_single_columns(call, frame, formula->children[1]->span))
        return false;
    arena_own(call->result->arena, result_ref(source), result_unref);
    result_heading(call->result, "Each term alone, on the first two axes: %s",
                   node_text(call->arena, formula));
    Permutations permutations;
    return permutations_read(call, frame->count, strata ? frame->extras : NULL, &permutations) &&
           envfit(call->ctx, ordination, frame, picked, permutations, call->result);
}

static const Option options[] = {PERMUTATIONS_OPTION, STRATA_OPTION, {0}};

const Command envfit_command = {
    .name = "envfit",
    .usage = "ORDINATION ~ TERMS",
    .summary = "fit variables onto the axes of an ordination",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = options,
    .run = run,
};
