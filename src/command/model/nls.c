#include "command/model/models.h"
#include "model/curve/curve.h"

static bool read_parameter(const Call *call, const Node *item, CurveParameter *parameters, size_t index) {
    const char *name = item->kind == NODE_PAIR ? node_word(item->children[0]) : NULL;
    if (!name)
        return refuse_at(call->ctx, item->span,
                         "`start` needs a name for each value; write start=[a=1, b=0.5]");
    for (size_t j = 0; j < index; j++)
        if (text_equal(parameters[j].name, name))
            return refuse_at(call->ctx, item->span, "`%s` has two starting values; remove one", name);
    parameters[index] = (CurveParameter){name, .span = item->span};
    return eval_number(&call->scope, item->children[1], name, &parameters[index].start) &&
           (isfinite(parameters[index].start) ||
            refuse_at(call->ctx, item->span, "`%s` cannot start at infinity; give it a number", name));
}

static bool run(Call *call) {
    const Node *start = option_node(call, "start");
    size_t count = 0;
    const Node *const *items = start ? list_items(&start, &count) : NULL;
    if (count == 0)
        return refuse(call->ctx,
                      "`nls` needs the parameters' names and starting values; add start=[a=1, b=0.5]");
    if (count > MOST_CURVE_PARAMETERS)
        return refuse_at(call->ctx, start->span,
                         "the curve has %zu parameters, and %d is the most; fit groups "
                         "apart with by=",
                         count, MOST_CURVE_PARAMETERS);
    CurveParameter *parameters = arena_make(call->arena, CurveParameter, count);
    for (size_t j = 0; j < count; j++)
        if (!read_parameter(call, items[j], parameters, j))
            return false;
    FrameRequest request = {.formula = call->arguments[0], .weights = option_node(call, "weights")};
    ModelFrame *frame = NULL;
    ModelSettings settings = {
        family_named("gaussian"), link_named("identity"),
        .curve = curve_compile(&call->scope, call->result->arena, request, parameters, count, &frame)};
    return settings.curve && call_fit_frame(call, &nls_kind, frame, settings);
}

static const Option options[] = {
    {"start", OPTION_EXPRESSION, .summary = "each parameter and its starting value, as [a=1, b=0.5]"},
    {0},
};

const Command nls_command = {
    .name = "nls",
    .usage = "y ~ CURVE",
    .summary = "fit a curve by nonlinear least squares",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
