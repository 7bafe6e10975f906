/* Local regression on one predictor (Cleveland, Devlin and Grosse 1988), as R's `loess` computes it: a
 * polynomial with tricube weights is fitted at the vertices of a k-d tree, and cubics join the fits. */
#pragma once

#include "base/arena.h"

typedef struct Loess Loess;

/* Prepares for any number of fits on these x, which are finite; there is at least one. Each local fit uses
 * the share `span` of them, and has `degree` 1 or 2. */
Loess *loess_new(Context *ctx, Arena *arena, const double *x, size_t count, double span, int degree);

/* `weights` may be NULL. Where a neighbourhood has too few distinct x for the degree, a lower one is used. */
bool loess_fit(Context *ctx, Loess *loess, const double *y, const double *weights);

/* The latest fit; NaN beyond the range of the x. */
double loess_at(const Loess *loess, double x);

/* One local fit, as a sum over the rows of kernel(x) × weight × y. */
typedef struct {
    double at, radius;
    double polynomial[3]; /* in (x - at) / radius, which multiplies the tricube */
} LoessKernel;

/* Those of the fits at `count` places within the range of the x. */
bool loess_kernels(Context *ctx, const Loess *loess, const double *weights, const double *at, size_t count,
                   LoessKernel *kernels);
void loess_kernel_evaluate(LoessKernel kernel, const double *x, size_t count, double *out);
