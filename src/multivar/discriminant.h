/* Groups that are normal, with one covariance. */
#pragma once

#include "formula/design.h"
#include "multivar/whitening.h"

typedef struct {
    size_t size, groups;
    const int32_t *codes;
    const double *counts, *priors;
    const char *const *names; /* of the columns */
    const Placing *placings;
    double *whitening; /* to coordinates whose pooled covariance is the identity */
    double *means;     /* in those, about the mean under the priors: size by groups */
    double *centre;    /* that mean, among the scaled columns */
    double *slopes;    /* whitening × means */
    double *halves;    /* half the squared length of each mean */
} Discriminant;

/* Given the groups, codes, counts and priors, fills in the rest, in the arena. `within` receives the rows
 * less their groups' means, in `scratch`. */
bool discriminant_fit(Context *ctx, Arena *arena, Arena *scratch, const ModelFrame *frame, Discriminant *fit,
                      Scaled *within);

/* The likeliest group for each row: by the fit, and by the fit without that row (NO_LEVEL where that is
 * singular). */
bool discriminant_classify(Context *ctx, const Discriminant *fit, const Scaled *within, int32_t *fitted,
                           int32_t *left_out);

/* For each row of the frame in turn, the logit of each group's posterior chance. */
bool discriminant_logits(Context *ctx, const Discriminant *fit, const ModelFrame *frame, double *logits);
