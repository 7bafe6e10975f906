#include "command/multivar/distance_terms.h"

#include "command/own_rows.h"

static const Distances *read_left_side(const Call *call, const Node *formula) {
    const char *command = call->statement->command->name;
    if (!node_is(formula, OP_TILDE) || formula->count != 2)
        return refuse_null_at(
            call->ctx, formula->span,
            "`%s` needs a distance matrix and terms; write `d = dist COLUMNS`, and then `%s "
            "d ~ g`",
            command, command);
    const Result *result = call_result_named(call, formula->children[0], &distances_kind, NULL);
    return result ? result->object : NULL;
}

bool distance_terms_read(Call *call, const Node *extra, DistanceTerms *terms) {
    const Node *formula = node_bare(call->arguments[0]);
    const Distances *all = read_left_side(call, formula);
    const Rows *picked;
    const ModelFrame *frame =
        all ? own_rows_terms(call, (OwnRows){all->source, all->rows, "dist"}, formula, extra, &picked) : NULL;
    if (!frame)
        return false;
    *terms = (DistanceTerms){distances_take(call->ctx, call->arena, all, picked), frame,
                             node_text(call->arena, formula)};
    return terms->distances && distances_require_spread(call->ctx, terms->distances);
}
