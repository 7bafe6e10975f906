#include "model/means.h"
#include "command/model/models.h"
#include "model/pool.h"

static bool read_covariate(const Call *call, const Model *model, MeansRequest *request) {
    if (!option_given(call, "at"))
        return true;
    size_t count;
    if (!(request->at = call_grid_axes(call, model, &count)))
        return false;
    return count == 1 || refuse_at(call->ctx, option_span(call, "at"),
                                   "`at` takes one predictor here; `predict` takes several");
}

/* In `means m`, the name is the model's, unless the latest model has a predictor of that name. */
static bool require_factor(const Call *call, const Model *latest) {
    const Node *node = node_bare(call->arguments[0]);
    const Result *named = call->argument_count == 1 && node->kind == NODE_NAME && !node->quoted
                              ? names_find_result(call->scope.names, node->name)
                              : NULL;
    if (!named || named->kind != &model_result_kind)
        return true;
    g_autoptr(GPtrArray) of_latest = frame_inputs(latest->frame);
    if (g_ptr_array_find_with_equal_func(of_latest, node->name, g_str_equal, NULL))
        return true;
    g_autoptr(GPtrArray) inputs = frame_inputs(((const Model *)named->object)->frame);
    if (inputs->len == 0)
        return refuse_at(call->ctx, node->span,
                         "`means` needs a factor, and `%s` has no predictor; `predict` gives its one mean",
                         node->name);
    g_autofree char *list = text_list((const char *const *)inputs->pdata, inputs->len, "`", "or");
    return refuse_at(call->ctx, node->span, "`means` needs a factor after the model; add %s", list);
}

static bool run(Call *call) {
    size_t last = call->argument_count - 1;
    const Model *model = call_model(call, last ? 0 : MANY);
    if (!model || !require_factor(call, model))
        return false;
    const Node *by = option_node(call, "by"), *contrast = option_node(call, "contrast");
    size_t count = 1;
    const Node *const *items = by ? list_items(&by, &count) : NULL;
    if (count != 1)
        return refuse_at(call->ctx, by->span, "`by` takes one factor here; name just one");
    MeansRequest request = {node_bare(call->arguments[last]), items ? node_bare(items[0]) : NULL,
                            contrast ? eval_number_list(&call->scope, contrast, "contrast") : NULL,
                            (PairAdjustment)option_choice(call, "adjust"), option_number(call, "level")};
    return pool_require_fixed_terms(call->ctx, model, "means") && (!contrast || request.contrast) &&
           read_covariate(call, model, &request) && means_report(call->ctx, model, request, call->result);
}

static const Option options[] = {
    {"by", OPTION_COLUMNS, .summary = "a second factor, at each level of which the means are given"},
    {"at", OPTION_EXPRESSION, .summary = "values of a covariate to give the means at, as [x=[0, 10]]"},
    {"adjust", OPTION_WORD, "how the pairs allow for their number", .words = "tukey|bonferroni|holm|none"},
    {"contrast", OPTION_EXPRESSION, .summary = "a weight for each level, as [1, -0.5, -0.5]"},
    {0},
};

const Command means_command = {
    .name = "means",
    .usage = "[MODEL] FACTOR",
    .summary = "give a factor's adjusted means, and compare them",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 2,
    .traits = INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS | TAKES_COLUMNS,
    .options = options,
    .run = run,
};
