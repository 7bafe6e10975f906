/* Satterthwaite's (1946) degrees of freedom, for a model whose covariance rests on several estimated
 * variances: twice a variance's square, over the variance of its estimate. Combinations of the coefficients
 * come as v = rootᵀ w, for weights w. */
#pragma once

#include "model/model.h"

struct Satterthwaite {
    double scale_df; /* what the scale would have, were the ratios of the variances known */
    /* For each of `count` independent errors in those ratios, a matrix D, of the model's rank. One standard
     * deviation of that error changes a combination's variance by vᵀD v. */
    const double *changes;
    size_t count;
    /* The root of (XᵀWX)⁻¹, as if the rows were independent. It decides what the test of a term is a test of.
     */
    const double *design_root;
};

double satterthwaite_df(const Model *model, const double *v, size_t stride);

/* The denominator df of an F that is the mean of independent squared t (Fai and Cornelius 1996). */
double satterthwaite_joint_df(const double *dfs, size_t count);
