/* Dense linear algebra on column-major arrays, by BLAS and LAPACK. */
#pragma once

#include "base/context.h"

/* Only the parallel loop makes threads. OpenBLAS keeps this setting for each thread that calls it. */
void linalg_use_one_thread(void);
/* Has OpenBLAS map now the buffers that so many threads will borrow when they call it at once. */
void linalg_reserve_buffers(int callers);

/* Replaces the upper triangle of a symmetric matrix by R, where RᵀR is the matrix. False, with no error, if
 * it is not positive definite. */
bool linalg_cholesky(double *matrix, size_t size);

/* Inverts an upper triangle in place; what lies below it is not touched. */
void linalg_invert_upper(double *upper, size_t size);

/* Replaces a symmetric positive definite matrix (its upper triangle is read) by its whole inverse, and gives
 * the logarithm of its determinant if asked. False, with no error, if it is not positive definite. */
bool linalg_invert_positive(double *matrix, size_t size, double *log_determinant);

/* Replaces the vector by M⁻¹ v, overwriting M (its upper triangle is read). False, with no error, if that is
 * not positive definite. */
bool linalg_solve_positive(double *matrix, double *vector, size_t size);

/* vᵀ M⁻¹ v, for some elements v of a vector whose covariance is T Tᵀ, given T (size by size). NaN if their
 * covariance M is not positive definite. */
bool linalg_root_form(Context *ctx, const double *root, size_t size, const double *vector,
                      const size_t *chosen, size_t count, double *form);

/* A square L with L Lᵀ = M, for a matrix that may be singular. Its upper triangle is read, and overwritten.
 */
bool linalg_semidefinite_root(Context *ctx, double *matrix, size_t size, double *root);

/* out = op(a) op(b), of `rows` by `columns`, summing over `inner`. */
typedef enum { PLAIN, TRANSPOSED } Orientation;
void linalg_multiply(const double *a, Orientation a_is, const double *b, Orientation b_is, size_t rows,
                     size_t inner, size_t columns, double *out);

/* `out` is another array, of `columns` by `rows`. */
void linalg_transpose(const double *a, size_t rows, size_t columns, double *out);

/* Copies the upper triangle to the lower. */
void linalg_mirror(double *matrix, size_t size);

/* The length of a vector whose elements are `stride` apart, without overflow on the way. */
double linalg_norm(const double *x, size_t count, size_t stride);
