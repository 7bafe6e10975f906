#include "command/multivar/distance_terms.h"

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

/* For each row of the distances, where it is among the scope's rows of its table; those not found are cut. */
static Rows *find_rows(const Scope *scope, const Table *own) {
    g_autoptr(Rows) matched = table_match_rows(scope->ctx, scope->table, scope->rows, own);
    Rows *found = matched ? arena_own(scope->arena, rows_new(scope->ctx, own->rows), rows_unref) : NULL;
    if (!found)
        return NULL;
    memset(found->at, 0xFF, own->rows * sizeof *found->at);
    for (size_t i = matched->count; i-- > 0;)
        if (matched->at[i] != NO_ROW)
            found->at[matched->at[i]] = rows_at(scope->rows, i);
    found->count = 0;
    for (size_t i = 0; i < own->rows; i++)
        if (found->at[i] != NO_ROW)
            found->at[found->count++] = found->at[i];
    return found;
}

/* The current table has any columns that were made after the distances, so it serves while it has all their
 * rows. Otherwise the table that they were made from does, unless the user has chosen the rows. */
static bool choose_scope(Call *call, const Distances *distances, const Table *own, Scope *scope) {
    const Table *table = call->scope.table;
    bool chosen = call->statement->condition || option_given(call, "data");
    bool related = table && table_can_match(table, own);
    if (chosen && !related)
        return refuse(call->ctx,
                      "the dissimilarities belong to the rows of another table; go back to that, or "
                      "`join` the two tables before `dist`");
    const Rows *found = related ? find_rows(&call->scope, own) : NULL;
    if (related && !found)
        return false;
    if (found && (chosen || found->count == own->rows)) {
        *scope = scope_on(&call->scope, table, found);
        return true;
    }
    if (found)
        result_note(call->result,
                    "The table has lost rows since `dist`, so the terms were read as they stood then, on all "
                    "%zu rows. To test only some, use `if`.",
                    own->rows);
    *scope = scope_on(&call->scope, distances->source, distances->rows);
    return true;
}

bool distance_terms_read(Call *call, const Node *extra, DistanceTerms *terms) {
    Context *ctx = call->ctx;
    const Node *formula = node_bare(call->arguments[0]);
    const Distances *all = read_left_side(call, formula);
    g_autoptr(Table) own = all ? table_on_rows(ctx, all->source, all->rows) : NULL;
    Scope scope;
    if (!own || !choose_scope(call, all, own, &scope))
        return false;
    Node *right = node_new(call->arena, NODE_UNARY, formula->span, formula->children + 1, 1);
    right->op = OP_TILDE;
    FrameRequest request = {.formula = right, .extras = &extra, .extra_count = extra != NULL};
    const ModelFrame *frame = frame_new(&scope, call->arena, request);
    if (!frame)
        return false;
    if (frame->formula.term_count == 0 || !frame->formula.intercept || frame->offset)
        return refuse_at(
            ctx, formula->children[1]->span,
            "dissimilarities are compared by terms, with no offset or `- 1`; write it as `d ~ g`");
    if (frame->count < 3)
        return refuse(ctx, "a test needs three rows or more, and there %s; use more rows",
                      frame->count == 1 ? "is one" : "are two");
    g_autoptr(Rows) picked = table_match_rows(ctx, frame->source, frame->rows, own);
    *terms = (DistanceTerms){picked ? distances_take(ctx, call->arena, all, picked) : NULL, frame,
                             node_text(call->arena, formula)};
    result_number(call->result, "n", (double)frame->count);
    result_dropped(call->result, frame->dropped, frame->incomplete, frame->incomplete_count);
    return terms->distances && distances_require_spread(ctx, terms->distances);
}
