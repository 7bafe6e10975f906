/* `rda` and `cca`, which differ only in their metric. */
#include "multivar/constrained.h"
#include "base/text.h"
#include "command/multivar/permutations.h"

static const ModelFrame *read_frame(Call *call, const Node *strata) {
    Context *ctx = call->ctx;
    const char *command = call->result->command;
    const Node *formula = node_bare(call->arguments[0]);
    if (!node_is(formula, OP_TILDE) || formula->count != 2)
        return refuse_null_at(ctx, formula->span,
                              "`%s` needs responses and terms; write it as `%s cbind(sp*) ~ x + g`", command,
                              command);
    FrameRequest request = {formula, .not_in_dot = strata, .extras = &strata, .extra_count = strata != NULL};
    const ModelFrame *frame = frame_new(&call->scope, call->arena, request);
    if (!frame)
        return NULL;
    if (variable_is_factor(&frame->response))
        return refuse_null_at(
            ctx, frame->response.span,
            "`%s` needs numbers before the `~`, but `%s` is a factor; put it among the terms", command,
            frame->response.name);
    if (frame->formula.term_count == 0 || !frame->formula.intercept || frame->offset)
        return refuse_null_at(
            ctx, formula->children[1]->span,
            "`%s` needs terms, with no offset or `- 1`; for axes without terms, use `pca` or `ca`", command);
    if (frame->count < 2)
        return refuse_null(ctx, "`%s` needs at least two complete rows; check `if` and the missing values",
                           command);
    return frame;
}

static Table *response_table(Context *ctx, const ModelFrame *frame) {
    const Variable *response = &frame->response;
    g_autoptr(Table) table = table_new(frame->count);
    for (size_t j = 0; j < response->width; j++)
        if (!table_add(ctx, table, response->labels ? response->labels[j] : response->name,
                       column_ref(response->columns[j])))
            return NULL;
    return g_steal_pointer(&table);
}

static bool run(Call *call, bool of_counts) {
    Context *ctx = call->ctx;
    Result *result = call->result;
    const Node *strata = option_node(call, "strata");
    Constraining request = {read_frame(call, strata), .of_counts = of_counts};
    const ModelFrame *frame = request.frame;
    if (!frame || !(request.responses = table_keep(call->arena, response_table(ctx, frame))))
        return false;
    const char *title = request.of_counts ? "Canonical correspondence analysis" : "Redundancy analysis";
    result_heading(result, "%s: %s", title, frame->text);
    result_number(result, "n", (double)frame->count);
    result_dropped(result, frame->dropped, frame->incomplete, frame->incomplete_count);
    Ordination *ordination = ordination_new(ctx, result, title, frame->source, frame->rows);
    return ordination &&
           permutations_read(call, frame->count, strata ? frame->extras : NULL, &request.permutations) &&
           constrain(ctx, request, ordination, result) && ordination_report(ctx, ordination, result);
}

static bool run_rda(Call *call) {
    return run(call, false);
}

static bool run_cca(Call *call) {
    return run(call, true);
}

static const Option options[] = {PERMUTATIONS_OPTION, STRATA_OPTION, {0}};

const Command rda_command = {
    .name = "rda",
    .usage = "cbind(COLUMNS) ~ TERMS",
    .summary = "ordinate columns by what terms explain of them (redundancy analysis)",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run_rda,
};

const Command cca_command = {
    .name = "cca",
    .usage = "cbind(COLUMNS) ~ TERMS",
    .summary = "ordinate counts by what terms explain of them (canonical correspondence)",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run_cca,
};
