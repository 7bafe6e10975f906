/* Iterative proportional fitting (Deming and Stephan 1940): a uniform table is scaled to each of some margins
 * of the counts in turn, until it has them all. That is the maximum likelihood of a log-linear model. */
#pragma once

#include "numeric/margins.h"

typedef struct {
    Extents extents;
    const double *counts;
    const Dimensions *margins;
    size_t margin_count;
    double tolerance; /* of Pearson's X² between the margins and those of the fit */
} ProportionalProblem;

typedef struct {
    double *fitted; /* exactly 0 within a margin of 0 */
    double *logs;   /* if asked for: their logarithms, finite and of the model's form even there */
    bool converged; /* it gives up soon where progress is slow, as it is when there is no finite maximum */
} ProportionalFit;

/* The fit lives in the arena. */
bool proportional_fit(Context *ctx, Arena *arena, ProportionalProblem problem, bool with_logs,
                      ProportionalFit *fit);
