#include "numeric/decompose.h"

#include "base/memory.h"
#include "numeric/comoments.h"

#include <lapack.h>
#include <math.h>
#include <string.h>

static bool refuse_range(Context *ctx) {
    return refuse(ctx, "the numbers are too large to be decomposed into axes; rescale them");
}

static bool check_status(Context *ctx, lapack_int status) {
    return status == 0 || refuse(ctx, "the decomposition into axes did not converge; rescale the numbers");
}

bool decompose_singular(Context *ctx, double *matrix, size_t rows, size_t columns, double *values,
                        double *left, double *right) {
    size_t rank = MIN(rows, columns);
    if (rank == 0 || !all_finite(matrix, rows * columns))
        return rank == 0 || refuse_range(ctx);
    mem_auto double *transposed = mem_new(ctx, double, left ? rank *columns : 1);
    mem_auto lapack_int *indices = mem_new(ctx, lapack_int, 8 * rank);
    if (!transposed || !indices)
        return false;
    const char *job = left ? "S" : "N";
    lapack_int m = (lapack_int)rows, n = (lapack_int)columns, k = (lapack_int)rank, room = -1, status;
    double needed;
    LAPACK_dgesdd(job, &m, &n, matrix, &m, values, left, &m, transposed, &k, &needed, &room, indices,
                  &status);
    room = (lapack_int)MIN(needed, INT32_MAX);
    mem_auto double *work = mem_new(ctx, double, (size_t)room);
    if (!work)
        return false;
    LAPACK_dgesdd(job, &m, &n, matrix, &m, values, left, &m, transposed, &k, work, &room, indices, &status);
    for (size_t axis = 0; left && axis < rank; axis++)
        for (size_t j = 0; j < columns; j++)
            right[axis * columns + j] = transposed[j * rank + axis];
    return check_status(ctx, status);
}

static void reverse_columns(double *matrix, size_t rows, size_t columns) {
    for (size_t j = 0; j < columns / 2; j++)
        for (size_t i = 0; i < rows; i++) {
            double *first = &matrix[j * rows + i], *last = &matrix[(columns - 1 - j) * rows + i];
            double kept = *first;
            *first = *last;
            *last = kept;
        }
}

bool decompose_symmetric(Context *ctx, double *matrix, size_t size, size_t wanted, double *values,
                         double *vectors) {
    enum { WORK_A_ROW = 70, INDICES_A_ROW = 10 }; /* dsyevr asks for 26 and 10; more lets it work in panels */
    if (wanted == 0)
        return true;
    for (size_t j = 0; j < size; j++)
        if (!all_finite(matrix + j * size, j + 1))
            return refuse_range(ctx);
    mem_auto double *rising = mem_new(ctx, double, (1 + WORK_A_ROW) * size);
    mem_auto lapack_int *indices = mem_new(ctx, lapack_int, (INDICES_A_ROW + 2) * size);
    if (!rising || !indices)
        return false;
    lapack_int n = (lapack_int)size, first = (lapack_int)(size - wanted + 1), found, status;
    lapack_int room = WORK_A_ROW * n, index_room = INDICES_A_ROW * n;
    double zero = 0;
    LAPACK_dsyevr(vectors ? "V" : "N", "I", "U", &n, matrix, &n, &zero, &zero, &first, &n, &zero, &found,
                  rising, vectors, &n, indices + index_room, rising + size, &room, indices, &index_room,
                  &status);
    memcpy(values, rising, wanted * sizeof *values);
    reverse_columns(values, 1, wanted);
    if (vectors)
        reverse_columns(vectors, size, wanted);
    return check_status(ctx, status);
}

bool decompose_invert(Context *ctx, double *matrix, size_t size, bool *singular) {
    enum { PANEL = 32 };
    if (!all_finite(matrix, size * size))
        return refuse_range(ctx);
    mem_auto lapack_int *pivots = mem_new(ctx, lapack_int, size);
    mem_auto double *work = pivots ? mem_new(ctx, double, PANEL *size) : NULL;
    if (!work)
        return false;
    lapack_int n = (lapack_int)size, room = PANEL * n, status;
    LAPACK_dgetrf(&n, &n, matrix, &n, pivots, &status);
    if (status == 0)
        LAPACK_dgetri(&n, matrix, &n, pivots, work, &room, &status);
    *singular = status != 0;
    return true;
}

double axis_sign(const double *vector, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(vector[i]) > fabs(largest) * (1 + 1e-7))
            largest = vector[i];
    return largest < 0 ? -1 : 1;
}
