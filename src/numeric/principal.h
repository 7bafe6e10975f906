/* The principal axes of a matrix Z: the eigenvalues and unit eigenvectors of ZᵀZ, and the rows' places on
 * them. Z is never stored if it has more rows than columns. */
#pragma once

#include "base/arena.h"
#include "numeric/comoments.h"

/* The lesser side of a matrix; the time grows as its cube. */
enum { MOST_PRINCIPAL_AXES = 5000 };

/* Z has the columns (x - centre) × scale, whose squares must be safely in range. */
typedef struct {
    Variables x;
    const double *centres, *scales; /* NULL for zeros, and for ones */
} ScaledMatrix;

typedef struct {
    size_t count;           /* of the values: at most the lesser side, and no less than the rank */
    double *values;         /* largest first; 0 where rounding alone could have made one */
    size_t dims;            /* of the vectors and scores; lowered if a wide matrix has fewer axes than that */
    double *const *vectors; /* for each of the dims, room for a number for each column */
    double *const *scores;  /* and for each row; may be NULL */
} PrincipalAxes;

/* Refuses a matrix that is past the limit. */
bool principal_axes_allowed(Context *ctx, Variables x);

/* Fills in the arrays. Small eigenvalues are as accurate as the singular values of Z would make them. */
bool principal_axes(Context *ctx, ScaledMatrix z, PrincipalAxes *axes);

/* out = Z B, where B has `count` columns, one after another. */
bool scaled_multiply(Context *ctx, ScaledMatrix z, const double *b, size_t count, double *const *out);

/* Room for `count` arrays of `length` zeros, end to end. */
double **arena_columns(Context *ctx, Arena *arena, size_t count, size_t length);
