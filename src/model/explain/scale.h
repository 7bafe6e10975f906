/* How a change in a model's linear predictor is put in the data's own terms. */
#pragma once

#include "model/combination.h"
#include "model/transform.h"
#include "result/explanation.h"

typedef struct {
    const Model *model;
    enum {
        AS_DIFFERENCE, /* the linear predictor is in the response's units */
        AS_RATIO,      /* it is their logarithm, or that of the odds */
        AS_CURVED,     /* it is some other function, so a difference holds only where it is worked out */
    } form;
    const char *subject; /* "mean dist", "the odds of low = 1" */
    const char *verb;    /* "is" or "are" */
    const char *ratio;   /* its name, or NULL to give percentages */
    double log_base;     /* of a ratio: the natural logarithm of its base */
    Transform transform; /* to be undone, for a curved one; it may have no steps */
    bool per_exposure;   /* the subject is a rate, which leaves the offset out */
} ResponseScale;

/* `logit` chooses among those of a multinomial model. */
bool scale_of(Explanation *out, const Model *model, size_t logit, ResponseScale *scale);

/* In the subject's own units; it rises or falls with the linear predictor. */
double scale_response(const ResponseScale *scale, double linear);

typedef enum { CHANGE_KNOWN, CHANGE_NONE, CHANGE_UNESTIMABLE, CHANGE_UNBOUNDED } ChangeStatus;

/* The change from one marginal mean to another. `spare` is overwritten. */
ChangeStatus scale_change(Explanation *out, const ResponseScale *scale, const Combination *from,
                          const Combination *to, Combination *spare, Change *change);
