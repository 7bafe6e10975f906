#include "command/model/models.h"

#include "model/report.h"

bool call_fit(Call *call, const ModelKind *kind, ModelSettings settings) {
    Arena *arena = call->result->arena;
    FrameRequest request = {.formula = call->arguments[0],
                            .weights = option_node(call, "weights"),
                            .not_in_dot = option_node(call, "by")};
    settings.level = option_number(call, "level");
    settings.success = arena_text(arena, settings.success);
    ModelFrame *frame = frame_new(&call->scope, arena, request);
    const Model *model = frame ? model_fit(call->ctx, arena, kind, frame, settings) : NULL;
    if (!model)
        return false;
    frame_forget_script(frame);
    return model_report(call->ctx, model, call->result);
}

const Model *call_model(const Call *call, size_t argument) {
    const Result *result = call_result(call, argument, &model_result_kind, NULL);
    return result ? result->object : NULL;
}
