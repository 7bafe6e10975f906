/* The data of a distance model, as the search for its maximum sees them, and a point in that search. */
#pragma once

#include "model/distance/points.h"
#include "model/model.h"

/* Rows with the same predictors are pooled into their weighted mean. That changes every deviance by one
 * constant, and makes the cost of a search independent of the number of replicates. */
typedef struct {
    const Family *family;
    const Link *link;
    const Design *design; /* of the ordinary terms, on the pooled rows */
    Response response;
    size_t rows;
    size_t cases;  /* the rows with any weight, before pooling */
    double within; /* the deviance within the pools */
    const Points *terms;
    size_t term_count;
} Likelihood;

Likelihood *likelihood_new(Context *ctx, Arena *arena, const ModelFrame *frame, ModelSettings settings,
                           Response response);

/* Each term's dimensions, as the formula has them. */
size_t *likelihood_dims(Arena *arena, const Likelihood *likelihood);

/* Values for the parameters of a model with some number of dimensions, perhaps none, in each term. */
typedef struct {
    size_t size;
    double *parameters; /* the design's coefficients, and then each term's coordinates */
    Points *terms;      /* whose coordinates are those */
    bool *held;         /* parameters that keep their values */
    bool centred; /* a main effect is left out, so the sets must stay centred for the fit to have one meaning
                   */
    double theta;

    double unit;     /* the size of a fall in deviance that matters: roughly the dispersion */
    double deviance; /* of the pooled rows */
    double rounding; /* how far out that may be */
    bool converged;
} DistanceEstimate;

/* One with these dimensions, or with those of `like` if that is NULL. It has the coefficients of `like`, and
 * the coordinates of the dimensions that they share; the rest are zero. With no `like`, all are zero. */
DistanceEstimate *estimate_new(Context *ctx, Arena *arena, const Likelihood *likelihood,
                               const DistanceEstimate *like, const size_t *dims);

/* Sets the parameters in that way again, with theta and the deviance. */
void estimate_copy(const Likelihood *likelihood, const DistanceEstimate *from, DistanceEstimate *to);
