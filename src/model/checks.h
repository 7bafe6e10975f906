/* Tests of a model's assumptions, each with a verdict. */
#pragma once

#include "model/model.h"

typedef struct {
    const char *name;       /* "breusch_pagan" */
    const char *assumption; /* "equal variances" */
    double statistic, p;
    enum {
        VERDICT_UNTESTED,
        VERDICT_NO_SIGN,
        VERDICT_SLIGHT,  /* p is small, but so is the departure */
        VERDICT_ALLOWED, /* the standard errors do not rest on it */
        VERDICT_DOUBTFUL,
    } verdict;
    const char *advice; /* sentences on what is wrong and what to do; for an untested one, why it is */
} Check;

typedef struct {
    Check *each;
    size_t count;
} Checks;

static inline bool checks_possible(const Model *model) {
    return model->df_residual >= 2 && !model->perfect && !model_lacks(model, NEED_INDEPENDENT_ROWS);
}

/* Whether the standard errors are too small, for scatter that the family does not allow. */
bool checks_overdispersed(const Model *model);

/* Those that have a meaning for the model, in the arena. */
bool checks_run(Context *ctx, Arena *arena, const Model *model, Checks *checks);

bool checks_report(Context *ctx, const Model *model, Result *result);
