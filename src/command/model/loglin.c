#include "model/loglin/loglin.h"
#include "command/model/models.h"

/* As in `table`, weights are counts: they take the place of the response. */
static const Node *read_formula(const Call *call) {
    const Node *formula = node_bare(call->arguments[0]), *weights = option_node(call, "weights");
    if (!weights || !node_is(formula, OP_TILDE))
        return formula;
    if (formula->count == 2)
        return refuse_null_at(call->ctx, weights->span,
                              "the counts are before the `~` already; remove `weights`");
    return node_binary(call->arena, OP_TILDE, weights, formula->children[0]);
}

static bool run(Call *call) {
    Arena *arena = call->result->arena;
    FrameRequest request = {read_formula(call), .not_in_dot = option_node(call, "by"), .distances = true};
    const ModelFrame *rows = request.formula ? frame_new(&call->scope, arena, request) : NULL;
    ModelFrame *cells = rows ? cell_frame(call->ctx, arena, rows) : NULL;
    if (!cells)
        return false;
    if (cells->formula.term_count > rows->formula.term_count || !rows->formula.intercept)
        result_note(call->result, "A term brings its lower terms with it, so the model is 1 + %s.",
                    formula_terms_text(call->arena, &cells->formula));
    return call_fit_frame(call, &loglin_kind, cells, loglin_settings());
}

static const Option options[] = {DISTANCE_OPTIONS, {0}};

const Command loglin_command = {
    .name = "loglin",
    .usage = "[COUNT] ~ TERMS",
    .summary = "fit a log-linear model to a table of counts",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
