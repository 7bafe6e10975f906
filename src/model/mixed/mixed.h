/* Mixed models: fixed terms, and effects that vary at random from group to group. The coefficients are the
 * fixed ones; the fitted values and residuals have the blups in them. */
#pragma once

#include "model/mixed/effects.h"
#include "result/explanation.h"

/* The `own` part of its settings. */
typedef struct {
    bool restricted; /* REML */
} MixedSettings;

/* The `state` of its model. */
typedef struct {
    const Effects *effects;
    /* On the whitened columns. */
    const double *lambda;
    const double *blups;
    const double *blup_covariances; /* a square for each group of each term, over the square of the scale */
    bool singular[MOST_RANDOM_TERMS];
    bool undetermined; /* some change in the variances leaves the likelihood as it is */
} Mixed;

static inline bool mixed_is_restricted(const Model *model) {
    return ((const MixedSettings *)model->settings.own)->restricted;
}

static inline const Effects *mixed_effects(const Model *model) {
    return ((const Mixed *)model->state)->effects;
}

extern const ModelKind mixed_kind;

/* For W = [design × basis, `last` if that is not NULL], adds the weighted ZᵀW, by columns, and the upper
 * triangle of WᵀW unless `own` is NULL. */
bool mixed_cross(Context *ctx, const Model *model, const double *basis, const double *weights,
                 const double *last, double *with_effects, double *own);

/* The SDs of a term's effects as they were written, and their correlations as a square. */
void mixed_spread(const Model *model, const EffectTerm *term, double *sds, double *correlations);

/* "18 groups of Subject" */
const char *mixed_groups_text(Arena *arena, const Model *model);

/* The parts of the kind. */
bool mixed_describe(Context *ctx, const Model *model, Result *result);
Table *mixed_blups(Context *ctx, const Model *model);
bool mixed_pool_variances(Context *ctx, Result *const *fits, size_t count, Result *result);
void mixed_warn(const Model *model, Result *result);
void mixed_explain(Explanation *out, const Model *model);
bool mixed_predict_groups(const Scope *scope, const Model *model, const ModelFrame *frame, Linearised fixed,
                          bool typical, GroupParts *out);
