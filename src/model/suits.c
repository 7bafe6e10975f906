#include "model/suits.h"

bool model_is_normal(const Model *model) {
    return model->settings.family->support == SUPPORT_REAL && model->settings.link == link_named("identity");
}

bool model_is_logistic(const Model *model) {
    return model->settings.family->fixed_scale && model->settings.link == link_named("logit");
}

const char *model_title(Arena *arena, const Model *model, const char *noun) {
    return model_is_logistic(model) ? arena_printf(arena, "Logistic %s", noun)
                                    : arena_printf(arena, "%s %s, %s link", model->settings.family->title,
                                                   noun, model->settings.link->name);
}

bool model_require_normal(Context *ctx, const Model *model, const char *user, const char *way_out) {
    return model_require_linear(ctx, model, user) && model_require(ctx, model, NEED_INDEPENDENT_ROWS, user) &&
           model_require(ctx, model, NEED_NO_PENALTY, user) &&
           (model_is_normal(model) ||
            refuse(ctx,
                   "`%s` rests on sums of squares, which this %s model with the %s link does not have; %s",
                   user, model->settings.family->name, model->settings.link->name, way_out));
}

bool model_require_filled(Context *ctx, const Model *model, const char *user) {
    for (size_t j = 0; model->settings.cells && j < model->count; j++)
        if (model->aliased[j])
            return refuse(ctx,
                          "`%s` needs finite estimates, and an empty margin of the table leaves `%s` without "
                          "one; merge levels, or leave them out with `if`",
                          user, model->names[j]);
    return true;
}

const char *model_ratio_name(const Model *model) {
    static const char *const under_log[] = {[SUPPORT_REAL] = "mean ratio",
                                            [SUPPORT_PROPORTION] = "risk ratio",
                                            [SUPPORT_COUNT] = "rate ratio",
                                            [SUPPORT_POSITIVE] = "mean ratio"};
    return model->settings.link == link_named("logit") ? "odds ratio"
           : model->settings.link == link_named("log") ? under_log[model->settings.family->support]
                                                       : NULL;
}
