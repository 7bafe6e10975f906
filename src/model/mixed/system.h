/* The sparse equations of the random effects: S = ZᵀWZ, and the factor of A = ΛᵀSΛ + I (Bates et al. 2015).
 */
#pragma once

#include "model/mixed/effects.h"
#include "numeric/sparse/sparse.h"

typedef struct {
    const Effects *effects;
    /* The columns of one group share their rows: its own effects, and then those of each group of an earlier
     * term that it meets. So all is made of dense blocks. */
    SparsePattern pattern;
    /* For each term t and earlier s, at [t * count + s]: how far down its columns each row's block is. */
    const uint32_t **depths;
    SparseFactor *factor;
    double *lambda; /* the terms' squares, for the caller to set */
    double *slopes; /* of the determinant's logarithm by each element of those; the caller may add to them */
    /* In the pattern. */
    double *products; /* S */
    double *entries;  /* ΛᵀSΛ, until system_invert */
} System;

System *system_new(Context *ctx, Arena *arena, const Effects *effects);

/* Sets S. NULL weights are ones. */
void system_weigh(System *system, const double *weights);

/* The logarithm is NaN if Λ is too large for the arithmetic. */
bool system_factorise(Context *ctx, System *system, double *log_determinant);

/* Sets the slopes, and leaves Λ A⁻¹ Λᵀ in `entries`: the covariance of the effects, given the data and the
 * fixed coefficients. */
bool system_invert(Context *ctx, System *system);

/* Subtracts S v from `out`. */
void system_subtract_product(const System *system, const double *v, double *out);

/* After system_invert: the variance of each row's z·b. */
void system_row_variances(const System *system, Range rows, double *out);

/* A group's own block of an array in the pattern, whose columns are `*stride` apart. */
static inline const double *system_block(const System *system, const double *values, size_t first,
                                         size_t *stride) {
    *stride = (size_t)(system->pattern.starts[first + 1] - system->pattern.starts[first]);
    return values + system->pattern.starts[first];
}

/* For each term, the size of θ at which a group's own rows count as much as the others do. */
void system_thresholds(const System *system, double *thresholds);
