#include "model/smooth/gam.h"
#include "command/model/family.h"
#include "command/model/models.h"

static bool run(Call *call) {
    ModelSettings settings = {0};
    FrameRequest request = {.formula = call->arguments[0],
                            .weights = option_node(call, "weights"),
                            .not_in_dot = option_node(call, "by"),
                            .smooths = true};
    ModelFrame *frame =
        call_family(call, &settings) ? frame_new(&call->scope, call->result->arena, request) : NULL;
    if (!frame || !call_fit_frame(call, &gam_kind, frame, settings))
        return false;
    const Model *model = call->result->object;
    if (!model->smooths) {
        result_number(call->result, "edf", model_df_used(model));
        result_note(call->result, "The formula has no smooth, such as s(x), so this is the fit of `glm`.");
    }
    return true;
}

static const Option options[] = {FAMILY_OPTIONS, {0}};

const Command gam_command = {
    .name = "gam",
    .usage = "y ~ s(x) + TERMS",
    .summary = "fit an additive model, whose curves take their shape from the data",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
