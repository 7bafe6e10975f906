#include "numeric/linalg.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>

void linalg_use_one_thread(void) {
    openblas_set_num_threads(1);
}

bool linalg_cholesky(double *matrix, size_t size) {
    lapack_int n = (lapack_int)size, status = 0;
    if (n > 0)
        LAPACK_dpotrf("U", &n, matrix, &n, &status);
    return status == 0 && (size == 0 || !isnan(matrix[size * size - 1]));
}

void linalg_invert_upper(double *upper, size_t size) {
    lapack_int n = (lapack_int)size, status;
    if (n > 0)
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

double linalg_inverse_form(double *matrix, double *vector, size_t size) {
    if (size == 0 || !linalg_cholesky(matrix, size))
        return size == 0 ? 0 : NAN;
    blasint n = (blasint)size;
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasTrans, CblasNonUnit, n, matrix, n, vector, 1);
    return cblas_ddot(n, vector, 1, vector, 1);
}

void linalg_multiply(const double *a, Orientation a_is, const double *b, Orientation b_is, size_t rows,
                     size_t inner, size_t columns, double *out) {
    blasint m = (blasint)rows, k = (blasint)inner, n = (blasint)columns;
    if (m > 0 && n > 0)
        cblas_dgemm(CblasColMajor, a_is == PLAIN ? CblasNoTrans : CblasTrans,
                    b_is == PLAIN ? CblasNoTrans : CblasTrans, m, n, k, 1, a, MAX(a_is == PLAIN ? m : k, 1),
                    b, MAX(b_is == PLAIN ? k : n, 1), 0, out, m);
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
