#include "command/model/models.h"

#include "model/distance/distance.h"
#include "model/range.h"
#include "model/report.h"

static bool read_errors(const Call *call, const ModelKind *kind, ModelSettings *settings) {
    bool sampling = option_given(call, "sampling") && option_flag(call, "sampling");
    settings->clustered = option_given(call, "cluster");
    if (option_given(call, "se"))
        settings->errors = (StandardErrors)(ERRORS_HC0 + option_choice(call, "se"));
    if (sampling && !option_given(call, "weights"))
        return refuse_at(call->ctx, option_span(call, "sampling"),
                         "`sampling` says that the weights are a survey's; give them with weights=");
    if (settings->errors != ERRORS_USUAL && sampling)
        return refuse_at(call->ctx, option_span(call, "se"),
                         "a survey's standard errors are robust already; remove `se`");
    if (settings->errors > ERRORS_HC1 && settings->clustered)
        return refuse_at(call->ctx, option_span(call, "se"),
                         "clustered errors are hc0 or hc1; remove `se`, or choose one of those");
    if (sampling)
        settings->errors = ERRORS_SURVEY;
    else if (settings->clustered && settings->errors == ERRORS_USUAL)
        settings->errors = kind->least_squares ? ERRORS_HC1 : ERRORS_HC0;
    return true;
}

bool call_fit(Call *call, const ModelKind *kind, ModelSettings settings) {
    Arena *arena = call->result->arena;
    FrameRequest request = {.formula = call->arguments[0],
                            .weights = option_node(call, "weights"),
                            .not_in_dot = option_node(call, "by"),
                            .distances = command_option(call->statement->command, "simulations")};
    const Node *cluster = option_node(call, "cluster");
    request.extras = &cluster;
    request.extra_count = cluster != NULL;
    if (!read_errors(call, kind, &settings))
        return false;
    ModelFrame *frame = frame_new(&call->scope, arena, request);
    return frame && call_fit_frame(call, kind, frame, settings);
}

bool call_fit_frame(Call *call, const ModelKind *kind, ModelFrame *frame, ModelSettings settings) {
    Arena *arena = call->result->arena;
    settings.level = option_number(call, "level");
    settings.success = arena_text(arena, settings.success);
    if (formula_has_distances(&frame->formula)) {
        kind = distance_kind_for(kind);
        settings.simulations = (size_t)option_number(call, "simulations");
        settings.random_key = settings.simulations ? random_bits(call->scope.random) : 0;
    } else if (option_given(call, "simulations")) {
        result_note(call->result, "The formula has no distance term, so nothing was simulated.");
    }
    if (!range_check_response(call->ctx, frame, settings))
        return false;
    const Model *model = model_fit(call->ctx, arena, kind, frame, settings);
    if (!model || !range_check_fit(call->ctx, model, call->result))
        return false;
    frame_forget_script(frame);
    return model_report(call->ctx, model, call->result);
}

const Model *call_model(const Call *call, size_t argument) {
    const Result *result = call_result(call, argument, &model_result_kind, NULL);
    return result ? result->object : NULL;
}

const GridAxis *call_grid_axes(const Call *call, const Model *model, size_t *count) {
    const Node *at = option_node(call, "at");
    const Node *const *items = list_items(&at, count);
    GridAxis *axes = arena_make(call->arena, GridAxis, *count);
    for (size_t i = 0; i < *count; i++) {
        const char *name = items[i]->kind == NODE_PAIR ? node_word(items[i]->children[0]) : NULL;
        if (!name)
            return refuse_null_at(call->ctx, items[i]->span,
                                  "`at` needs a name for each list of values; write at=[x=[1, 2], g=\"a\"]");
        /* So that x=mean(x) means that of the fitted rows. */
        Scope fitted = scope_on(&call->scope, model->frame->source, model->frame->rows);
        axes[i] = (GridAxis){name, eval_list(&fitted, items[i]->children[1]), items[i]->span};
        if (!axes[i].values)
            return NULL;
    }
    return axes;
}
