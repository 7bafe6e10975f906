#include "command/own_rows.h"

/* For each of a result's rows, where it is among the scope's rows of its table; those not found are cut. */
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

static bool choose_scope(Call *call, OwnRows own, const Table *rows, Scope *scope) {
    const Table *table = call->scope.table;
    bool chosen = call_chooses_rows(call);
    bool related = table && table_can_match(table, rows);
    if (chosen && !related)
        return refuse(
            call->ctx,
            "the result of `%s` belongs to the rows of another table; go back to that, or `join` the "
            "two tables before `%s`",
            own.maker, own.maker);
    const Rows *found = related ? find_rows(&call->scope, rows) : NULL;
    if (related && !found)
        return false;
    if (found && (chosen || found->count == rows->rows)) {
        *scope = scope_on(&call->scope, table, found);
        return true;
    }
    if (found)
        result_note(call->result,
                    "The table has lost rows since `%s`, so its columns were read as they stood then, on all "
                    "%zu rows.",
                    own.maker, rows->rows);
    *scope = scope_on(&call->scope, own.source, own.rows);
    return true;
}

typedef struct {
    const Table *current, *source;
    const Node *shared, *newer; /* the first names of the current table that the source has, and lacks */
} Mentions;

static void note_mention(const Node *name, void *data) {
    Mentions *mentions = data;
    const Node **first = table_column(mentions->source, name->name) ? &mentions->shared : &mentions->newer;
    if (!*first && table_column(mentions->current, name->name))
        *first = name;
}

/* Where the source is read in place of the current table, the user may have meant the latter's columns. */
static bool check_mentions(Call *call, OwnRows own, const Table *rows, const Node *const read[2]) {
    Mentions mentions = {call->scope.table, own.source};
    for (size_t i = 0; i < 2; i++)
        if (read[i])
            node_each_name(read[i], note_mention, &mentions);
    bool related = table_can_match(mentions.current, rows);
    const Node *newer = mentions.newer;
    if (newer && related)
        return refuse_at(call->ctx, newer->span,
                         "`%s` was made after `%s`, and the table has since lost some of the rows; run `%s` "
                         "again%s",
                         newer->name, own.maker, own.maker,
                         own.needs_all
                             ? ""
                             : arena_printf(call->arena,
                                            ", or add `if complete(%s)` to use the rows that are left",
                                            name_code(call->arena, newer->name)));
    if (newer)
        return refuse_at(
            call->ctx, newer->span,
            "`%s` is in the current table, but the result of `%s` belongs to the rows of another; "
            "`join` the two tables, and run `%s` again",
            newer->name, own.maker, own.maker);
    if (mentions.shared && !related)
        result_note(call->result,
                    "The columns were read from the table that `%s` used, not from the current one.",
                    own.maker);
    return true;
}

bool own_rows_scope(Call *call, OwnRows own, const Node *const read[2], Scope *scope) {
    g_autoptr(Table) rows = table_on_rows(call->ctx, own.source, own.rows);
    return rows && choose_scope(call, own, rows, scope) &&
           (!call->scope.table || scope->table == call->scope.table || check_mentions(call, own, rows, read));
}

const ModelFrame *own_rows_terms(Call *call, OwnRows own, const Node *formula, const Node *extra,
                                 const Rows **picked) {
    Context *ctx = call->ctx;
    g_autoptr(Table) rows = table_on_rows(ctx, own.source, own.rows);
    Scope scope;
    if (!rows || !own_rows_scope(call, own, (const Node *[]){formula->children[1], extra}, &scope))
        return NULL;
    Node *right = node_unary(call->arena, OP_TILDE, formula->span, formula->children[1]);
    FrameRequest request = {.formula = right, .extras = &extra, .extra_count = extra != NULL};
    const ModelFrame *frame = frame_new(&scope, call->arena, request);
    if (!frame)
        return NULL;
    if (frame->formula.term_count == 0 || !frame->formula.intercept || frame->offset)
        return refuse_null_at(ctx, formula->children[1]->span,
                              "`%s` needs terms, with no offset or `- 1`; write it as `%s ~ g`",
                              call->result->command, node_text(call->arena, formula->children[0]));
    if (frame->count < 3)
        return refuse_null(ctx, "a test needs three rows or more, and there %s; use more rows",
                           frame->count == 1 ? "is one" : "are two");
    result_number(call->result, "n", (double)frame->count);
    result_dropped(call->result, frame->dropped, frame->incomplete, frame->incomplete_count);
    *picked = arena_own(call->arena, table_match_rows(ctx, frame->source, frame->rows, rows), rows_unref);
    return *picked ? frame : NULL;
}
