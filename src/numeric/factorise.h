/* The two ways from cross-products to a least-squares solution: see lsq.h. Both work on the shifted and
 * scaled columns, and keep them in their order. */
#pragma once

#include "numeric/crossprod.h"

/* A column is aliased if it is a combination of earlier ones to within this share of their sizes. Numbers
 * that were saved with 15 digits are out by up to 5e-15. */
#define ALIASED_WITHIN 5e-14

typedef struct {
    bool *aliased;   /* on the way in: the columns to leave out */
    double *inverse; /* R⁻¹, columns by columns; zero in the row and the column of an aliased one */
    double *effects; /* R⁻ᵀ Xᵀ y: each one's square is its column's sequential sum of squares */
    double *coefficients;
    double *coefficients_low; /* what the safe road knows beyond a double */
    double *intercept_row;    /* of R⁻¹ and then the coefficients, with the shifts put back */
    double *norms;            /* of the columns and the response, before they were shifted */
} Factors;

/* False, with no error, if the rounding in plain doubles would be magnified more than `most_growth` times, or
 * a column might be aliased. */
bool factorise_fast(const CrossProducts *products, double most_growth, bool judge_response, Factors *out);

bool factorise_safe(Context *ctx, const CrossProducts *products, Factors *out);
