/* From one start to the nearest maximum of a distance model's likelihood, by Newton's method with Marquardt's
 * damping. The least-squares solver's cross-products give the information; to that is added the curvature of
 * the inner products, without which a weak dimension takes hundreds of steps. */
#pragma once

#include "model/distance/likelihood.h"
#include "model/irls.h"

typedef struct {
    const Likelihood *likelihood;
    DistanceEstimate *estimate; /* its own: set the start here */
    Irls *irls;
    Responses working;

    /* For each row, where the climb ended: the working weight, and that times the working residual. */
    double *weights, *scores;

    double *information, *curved, *system; /* without and with the curvature; and the one being solved */
    double *gradient, *ridge, *step, *previous, *moves;
    double noise; /* the fall in deviance that rounding alone could promise */
} Climber;

typedef struct {
    double tolerance; /* of the fall in deviance that is left, in the estimate's units */
    int most_steps;
    double enough; /* a deviance below which there is no need to go on */
} Goal;

/* For estimates of the shape of this one. It reads the likelihood's response anew at each climb. */
Climber *climber_new(Context *ctx, Arena *arena, const Likelihood *likelihood, const DistanceEstimate *shape);

/* Sets the deviance, the weights and the scores, without moving. */
bool climber_look(Context *ctx, Climber *climber);

/* False only for an error; see the estimate's `converged`. */
bool climber_run(Context *ctx, Climber *climber, Goal goal);

/* The same, but the negative binomial's theta is estimated too. */
bool climber_run_with_theta(Context *ctx, Climber *climber, Goal goal);

/* Pearson's sum of squares on the pooled rows, where the climb ended. */
double climber_pearson(const Climber *climber);

/* The linear predictor on the pooled rows, with any offset. */
bool climber_predictor(Context *ctx, const Climber *climber, double *linear);

/* Roughly the nanoseconds of one step. */
double climb_step_work(const Likelihood *likelihood, const DistanceEstimate *shape);
