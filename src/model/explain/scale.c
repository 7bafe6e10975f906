#include "model/explain/scale.h"

#include "model/suits.h"
#include "numeric/linalg.h"

/* "low = 1" */
static const char *success_of(Explanation *out, const Model *model) {
    const Variable *response = &model->frame->response;
    if (model->response.trials)
        return response->labels[0];
    if (!model->response.success && !model->response.binary)
        return phrase(out, "a success (%s)", response->name);
    if (!model->response.success && node_bare(response->parts[0])->kind != NODE_NAME)
        return response->name;
    return phrase(out, "%s = %s", response->name, model->response.success ? model->response.success : "1");
}

/* "service" for offset(log(service)); NULL for any other offset. */
static const char *exposure_of(Explanation *out, const ModelFrame *frame) {
    const Node *offset = frame->formula.offset_count == 1 ? node_bare(frame->offsets[0].parts[0]) : NULL;
    return offset && node_is_call(offset, "log") && offset->count == 1
               ? node_text(out->arena, offset->children[0])
               : NULL;
}

static void scale_of_levels(Explanation *out, size_t logit, ResponseScale *scale) {
    const Model *model = scale->model;
    const char *name = model->frame->response.name;
    scale->subject = model->kind->cumulative ? phrase(out, "the odds of a higher level of %s", name)
                                             : phrase(out, "the odds of %s rather than %s",
                                                      levels_text(model->levels, (int32_t)logit + 1),
                                                      levels_text(model->levels, 0));
}

/* A response with no inverse is spoken of as it was fitted. */
static bool undo_response(Explanation *out, ResponseScale *scale) {
    Transform transform;
    if (!transform_of_response(out->ctx, out->arena, scale->model, &transform))
        return context_recover(out->ctx);
    bool straight = true;
    for (size_t i = 0; i < transform.count; i++)
        straight &= transform.steps[i].kind == UNDO_ADD || transform.steps[i].kind == UNDO_MULTIPLY;
    if (straight)
        return true;
    bool logged = transform.steps[0].kind == UNDO_LOG;
    scale->form = logged ? AS_RATIO : AS_CURVED;
    scale->log_base = transform.steps[0].constant;
    scale->transform = transform;
    scale->subject =
        phrase(out, "typical %s", logged ? node_text(out->arena, transform.steps[0].inner) : transform.name);
    return true;
}

bool scale_of(Explanation *out, const Model *model, size_t logit, ResponseScale *scale) {
    const char *name = model->frame->response.name, *ratio = model_ratio_name(model);
    const char *exposure = exposure_of(out, model->frame);
    bool odds = model->settings.link == link_named("logit");
    *scale = (ResponseScale){model,
                             ratio                                            ? AS_RATIO
                             : model->settings.link == link_named("identity") ? AS_DIFFERENCE
                                                                              : AS_CURVED,
                             phrase(out, "mean %s", name),
                             odds ? "are" : "is",
                             ratio,
                             1};
    if (model->levels)
        scale_of_levels(out, logit, scale);
    else if (model->settings.family->support == SUPPORT_PROPORTION)
        scale->subject = phrase(out, "the %s of %s", odds ? "odds" : "chance", success_of(out, model));
    else if ((scale->per_exposure = ratio && exposure))
        scale->subject = phrase(out, "the rate of %s per unit of %s", name, exposure);
    else if (model->settings.family->support != SUPPORT_COUNT)
        scale->ratio = NULL;
    return !model_is_normal(model) || undo_response(out, scale);
}

double scale_response(const ResponseScale *scale, double linear) {
    return transform_invert(&scale->transform, scale->model->settings.link->invert(linear).mean);
}

static double slope_at(const ResponseScale *scale, const Combination *mean) {
    double step = 1e-4 * linalg_norm(mean->root, scale->model->count, 1) + 1e-7 * fabs(mean->value);
    return (scale_response(scale, mean->value + step) - scale_response(scale, mean->value - step)) /
           (2 * step);
}

/* The interval is by the delta method. */
static ChangeStatus curved_change(Explanation *out, const ResponseScale *scale, const Combination *from,
                                  const Combination *to, Combination *spare, Change *change) {
    const Model *model = scale->model;
    double start = scale_response(scale, from->value), end = scale_response(scale, to->value);
    if (!combination_estimable(from) || !combination_estimable(to) || !isfinite(end - start))
        return CHANGE_UNESTIMABLE;
    combination_subtract(model, from, from, spare);
    combination_add(model, spare, slope_at(scale, to), to);
    combination_add(model, spare, -slope_at(scale, from), from);
    *spare = (Combination){end - start, .root = spare->root};
    Estimate estimate = combination_estimate(model, spare, model->settings.level);
    double most = model->settings.family->support == SUPPORT_PROPORTION ? 1 : INFINITY;
    *change = phrase_difference(out, (Interval){estimate.value, MAX(estimate.lower, -most),
                                                MIN(estimate.upper, most), model->settings.level});
    change->detail = phrase(out, "%s against %s; %s", phrase_apart(out, end, end - start),
                            phrase_apart(out, start, end - start), change->detail);
    return CHANGE_KNOWN;
}

ChangeStatus scale_change(Explanation *out, const ResponseScale *scale, const Combination *from,
                          const Combination *to, Combination *spare, Change *change) {
    /* On the scale of a link, an estimate that is still growing has a standard error far beyond this. */
    const double runaway_se = 30;
    const Model *model = scale->model;
    double level = model->settings.level, base = scale->log_base;
    combination_subtract(model, to, from, spare);
    Estimate estimate = combination_estimate(model, spare, level);
    if (!combination_estimable(spare))
        return CHANGE_UNESTIMABLE;
    if (model->separated && !(estimate.se < runaway_se))
        return CHANGE_UNBOUNDED;
    if (combination_cancels(model, spare, to))
        return CHANGE_NONE;
    if (scale->form == AS_CURVED)
        return curved_change(out, scale, from, to, spare, change);
    *change = scale->form == AS_DIFFERENCE
                  ? phrase_difference(out, (Interval){estimate.value, estimate.lower, estimate.upper, level})
                  : phrase_ratio(out,
                                 (Interval){base * estimate.value,
                                            base * (base > 0 ? estimate.lower : estimate.upper),
                                            base * (base > 0 ? estimate.upper : estimate.lower), level},
                                 scale->ratio);
    return CHANGE_KNOWN;
}
