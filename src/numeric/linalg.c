#include "numeric/linalg.h"

#include "base/memory.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>

void linalg_use_one_thread(void) {
    openblas_set_num_threads(1);
}

/* It maps one for each thread that it is told to use, and never unmaps those that it no longer needs. */
void linalg_reserve_buffers(int callers) {
    openblas_set_num_threads(1 + callers);
    linalg_use_one_thread();
}

/* Every call to OpenBLAS takes one lock, which costs more than a small factorisation, and which threads that
 * are each fitting small models would queue for. */
enum { LAPACK_FROM = 12 };

static bool small_cholesky(double *matrix, size_t size) {
    for (size_t j = 0; j < size; j++) {
        double *column = matrix + j * size;
        for (size_t i = 0; i <= j; i++) {
            double rest = column[i];
            for (size_t k = 0; k < i; k++)
                rest -= matrix[i * size + k] * column[k];
            if (i == j && !(rest > 0))
                return false;
            column[i] = i == j ? sqrt(rest) : rest / matrix[i * (size + 1)];
        }
    }
    return true;
}

static void small_invert_upper(double *upper, size_t size) {
    for (size_t j = 0; j < size; j++) {
        double *column = upper + j * size;
        column[j] = 1 / column[j];
        for (size_t i = 0; i < j; i++) {
            double sum = 0;
            for (size_t k = i; k < j; k++)
                sum += upper[k * size + i] * column[k];
            column[i] = -sum * column[j];
        }
    }
}

bool linalg_cholesky(double *matrix, size_t size) {
    if (size < LAPACK_FROM)
        return small_cholesky(matrix, size);
    lapack_int n = (lapack_int)size, status = 0;
    LAPACK_dpotrf("U", &n, matrix, &n, &status);
    return status == 0 && !isnan(matrix[size * size - 1]);
}

void linalg_invert_upper(double *upper, size_t size) {
    lapack_int n = (lapack_int)size, status;
    if (size < LAPACK_FROM)
        small_invert_upper(upper, size);
    else
        LAPACK_dtrtri("U", "N", &n, upper, &n, &status);
}

bool linalg_invert_positive(double *matrix, size_t size, double *log_determinant) {
    if (!linalg_cholesky(matrix, size))
        return false;
    double logs = 0;
    for (size_t i = 0; i < size; i++)
        logs += 2 * log(matrix[i * (size + 1)]);
    if (log_determinant)
        *log_determinant = logs;
    lapack_int n = (lapack_int)size, status;
    if (n > 0)
        LAPACK_dpotri("U", &n, matrix, &n, &status);
    linalg_mirror(matrix, size);
    return true;
}

/* vᵀ M⁻¹ v, overwriting both; NaN if M is not positive definite. */
static double inverse_form(double *matrix, double *vector, size_t size) {
    if (size == 0 || !linalg_cholesky(matrix, size))
        return size == 0 ? 0 : NAN;
    blasint n = (blasint)size;
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasTrans, CblasNonUnit, n, matrix, n, vector, 1);
    return cblas_ddot(n, vector, 1, vector, 1);
}

bool linalg_solve_positive(double *matrix, double *vector, size_t size) {
    if (isnan(inverse_form(matrix, vector, size)))
        return false;
    blasint n = (blasint)size;
    if (n > 0)
        cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, n, matrix, n, vector, 1);
    return true;
}

/* By QR of the chosen rows, which does not square their condition as forming the covariance would. */
bool linalg_root_form(Context *ctx, const double *root, size_t size, const double *vector,
                      const size_t *chosen, size_t count, double *form) {
    enum { PANEL = 32 };
    *form = 0;
    mem_auto double *rows = count ? mem_new(ctx, double, count *(size + 2 + PANEL)) : NULL;
    if (!rows)
        return count == 0;
    double *values = rows + count * size, *reflectors = values + count, *work = reflectors + count;
    for (size_t i = 0; i < count; i++) {
        double length = linalg_norm(root + chosen[i], size, size);
        values[i] = vector[chosen[i]] / length;
        for (size_t k = 0; k < size; k++)
            rows[i * size + k] = root[k * size + chosen[i]] / length;
    }
    lapack_int m = (lapack_int)size, n = (lapack_int)count, room = n * PANEL, status;
    LAPACK_dgeqrf(&m, &n, rows, &m, reflectors, work, &room, &status);
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasTrans, CblasNonUnit, n, rows, m, values, 1);
    *form = cblas_ddot(n, values, 1, values, 1);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(rows[i * (size + 1)]) > 1e-13))
            *form = NAN;
    return true;
}

bool linalg_semidefinite_root(Context *ctx, double *matrix, size_t size, double *root) {
    mem_auto lapack_int *pivots = mem_new(ctx, lapack_int, size);
    mem_auto double *work = mem_new(ctx, double, 2 * size);
    if (!pivots || !work)
        return false;
    lapack_int n = (lapack_int)size, rank = 0, status;
    if (n > 0)
        LAPACK_dpstrf("U", &n, matrix, &n, pivots, &rank, &(double){0}, work, &status);
    for (size_t k = 0; k < size; k++)
        for (size_t j = 0; j < size; j++)
            root[k * size + (size_t)pivots[j] - 1] = k <= j && k < (size_t)rank ? matrix[j * size + k] : 0;
    return true;
}

void linalg_multiply(const double *a, Orientation a_is, const double *b, Orientation b_is, size_t rows,
                     size_t inner, size_t columns, double *out) {
    blasint m = (blasint)rows, k = (blasint)inner, n = (blasint)columns;
    if (m > 0 && n > 0)
        cblas_dgemm(CblasColMajor, a_is == PLAIN ? CblasNoTrans : CblasTrans,
                    b_is == PLAIN ? CblasNoTrans : CblasTrans, m, n, k, 1, a, MAX(a_is == PLAIN ? m : k, 1),
                    b, MAX(b_is == PLAIN ? k : n, 1), 0, out, m);
}

void linalg_transpose(const double *a, size_t rows, size_t columns, double *out) {
    for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; i < rows; i++)
            out[i * columns + j] = a[j * rows + i];
}

void linalg_mirror(double *matrix, size_t size) {
    enum { TILE = 32 };
    for (size_t start = 0; start < size; start += TILE)
        for (size_t j = start; j < size; j++)
            for (size_t i = start; i < MIN(start + TILE, j); i++)
                matrix[i * size + j] = matrix[j * size + i];
}

double linalg_norm(const double *x, size_t count, size_t stride) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += x[i * stride] * x[i * stride];
    if (isnan(squares) || (squares > 1e-280 && squares < 1e280))
        return sqrt(squares);
    double norm = 0;
    for (size_t i = 0; i < count; i++)
        norm = hypot(norm, x[i * stride]);
    return norm;
}
