/* The mixed kind of model. */
#include "model/mixed/fitting.h"

static bool fit(Context *ctx, Model *model) {
    if (model->frame->random_count == 0)
        return refuse(
            ctx,
            "the formula has no random term; add one such as (1 | g) for the groups, or fit it with `%s`",
            model->settings.family->fixed_scale ? "glm" : "lm");
    g_autoptr(Arena) arena = arena_new();
    Mixed *mixed = arena_make(model->arena, Mixed, 1);
    Fitting fitting = {model, mixed, arena};
    bool fixed = model->settings.family->fixed_scale;
    model->state = mixed;
    if (!linear_model_start(ctx, model) || !(mixed->effects = effects_new(ctx, model)) ||
        !(fixed ? laplace_fit : normal_fit)(ctx, &fitting))
        return false;
    model->parameters = (double)(model->rank + mixed->effects->parameters + !fixed);
    model->df_residual = (double)model->n - model->parameters;
    model->df_tests = fixed ? INFINITY : (double)(model->n - model->rank);
    model->deviance = -2 * model->loglik;
    return true;
}

static const Model *by_likelihood(Context *ctx, Arena *arena, const Model *model) {
    static const MixedSettings unrestricted = {false};
    ModelSettings settings = model->settings;
    settings.own = &unrestricted;
    return mixed_is_restricted(model) ? model_fit(ctx, arena, model->kind, model->frame, settings) : model;
}

/* Each of its terms must lie within one of the other's. */
static bool lies_within(Context *ctx, const Model *inner, const Model *outer, const Rows *matching,
                        bool *within) {
    *within = outer->kind == inner->kind;
    const Effects *own = mixed_effects(inner);
    for (size_t t = 0; *within && t < own->count; t++) {
        *within = false;
        EACH_TERM (other, mixed_effects(outer)) {
            size_t shared;
            if (!effects_overlap(ctx, other, &own->terms[t], matching, &shared))
                return false;
            *within |= shared == own->terms[t].width;
        }
    }
    return true;
}

const ModelKind mixed_kind = {
    fit,
    mixed_describe,
    linear_model_linearise,
    .warn = mixed_warn,
    .by_likelihood = by_likelihood,
    .lies_within = lies_within,
    .predict_groups = mixed_predict_groups,
    .explain = mixed_explain,
    .blups = mixed_blups,
    .pool_own = mixed_pool_variances,
    .noun = "a mixed model",
    .lacks = {[NEED_DEVIANCE_TESTS] = "a mixed model has Wald tests; use `anova`, or `compare` two fits",
              [NEED_INDEPENDENT_ROWS] =
                  "a mixed model's are not; use `anova`, `plot residuals`, `plot qq` or `plot blups`",
              [NEED_LEVERAGE] = "in a mixed model a row also pulls on its group's effects and the variances",
              [NEED_RESAMPLING] = "that would break up a mixed model's groups; use method=wald"},
};
