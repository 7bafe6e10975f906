/* Polynomials that are orthonormal on the rows of a fit, as R's poly() gives, by their three-term recurrence.
 */
#pragma once

#include "base/arena.h"

enum { MOST_DEGREE = 25 };

typedef struct {
    size_t degree;
    bool raw;          /* plain powers */
    double mean, unit; /* x is centred and scaled first, to keep its powers in range */
    double *centres;   /* p[k + 1] = ((x - centres[k]) p[k] - lengths[k] p[k - 1]) / lengths[k + 1] */
    double *lengths;
} Polynomial;

/* Finds the constants, for the degree that is set. There must be more distinct values than that. */
bool polynomial_fit(Context *ctx, Arena *arena, Polynomial *polynomial, const double *x, size_t count);

/* out[k] receives the polynomial of degree k + 1. */
void polynomial_evaluate(const Polynomial *polynomial, const double *x, size_t count, double *const *out);
