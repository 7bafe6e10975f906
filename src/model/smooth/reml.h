/* The REML criterion of a penalised fit as its penalties change, with the working weights held. That is exact
 * for a normal model, and has the exact slope for any other. It needs no pass over the rows. */
#pragma once

#include "model/smooth/smooths.h"

/* Penalties are given by their logarithms, one for each smooth, and the criterion is -2 log likelihood. */
typedef struct {
    const Smooths *smooths;
    double *log_penalties; /* of the fit */
    double *precision;     /* of the bends' coefficients, at unit scale */
    double *estimates;
    double *tilts;   /* the covariance times the slope of log det(information), as the weights move */
    double deviance; /* with the penalty */
    double df;       /* for estimating the scale; 0 if that is fixed */
} Reml;

/* What the criterion gains as the penalised deviance rises. */
static inline double reml_cost_of_rise(const Reml *reml, double rise) {
    return reml->df > 0 ? reml->df * log1p(rise / reml->deviance) : rise;
}

/* The ridge on each bend. */
void reml_ridges(const Smooths *smooths, const double *log_penalties, double *ridges);

/* The best penalties between `low` and `high`, and how much lower the criterion is there. */
bool reml_minimise(Context *ctx, const Reml *reml, const double *low, const double *high, double *best,
                   double *gain);
