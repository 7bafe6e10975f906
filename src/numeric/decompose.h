/* Singular value, eigenvalue and LU decompositions of column-major arrays, by LAPACK. Each overwrites
 * its matrix, refuses one that is not finite, and gives the largest values first. */
#pragma once

#include "base/context.h"

/* matrix = left diag(values) rightᵀ. With k the lesser of `rows` and `columns`, there are k values, `left` is
 * rows by k, and `right` is columns by k. Both may be NULL, for the values alone. */
bool decompose_singular(Context *ctx, double *matrix, size_t rows, size_t columns, double *values,
                        double *left, double *right);

/* The `wanted` largest eigenvalues of a symmetric matrix (its upper triangle is read) and, unless `vectors`
 * is NULL, their unit vectors, size by wanted. */
bool decompose_symmetric(Context *ctx, double *matrix, size_t size, size_t wanted, double *values,
                         double *vectors);

/* Replaces a square matrix by its inverse, through its LU decomposition, unless it is `singular`. */
bool decompose_invert(Context *ctx, double *matrix, size_t size, bool *singular);

/* An axis has no sign of its own. This is 1 or -1, whichever makes the vector's largest element positive;
 * among elements that tie to within rounding, the first. */
double axis_sign(const double *vector, size_t count);
