#include "model/projection.h"

#include "numeric/crossprod.h"
#include "numeric/linalg.h"

static const double *stored_rows(const void *data, const TallBlock *block) {
    return (const double *)data + block->start;
}

bool projection_coordinates(Context *ctx, const Model *model, const double *v, double *coordinates) {
    size_t p = model->count;
    mem_auto double *sums = mem_new(ctx, double, p);
    if (!sums || !tall_apply_transposed(ctx, model->gradient, (TallVector){stored_rows, v, 0, 1}, sums))
        return false;
    linalg_multiply(model->unscaled_root, TRANSPOSED, sums, PLAIN, p, p, 1, coordinates);
    return true;
}

/* The columns are centred, or one far from zero would cancel against the intercept and blur each row. */
bool projection_vector(Context *ctx, const Model *model, const double *coordinates, double *vector) {
    const TallMatrix *matrix = model->gradient;
    size_t p = model->count;
    mem_auto double *coefficients = mem_new(ctx, double, 3 * p);
    if (!coefficients)
        return false;
    CrossProducts centring = {p, .shifts = coefficients + p, .units = coefficients + 2 * p};
    if (!crossprod_centre(ctx, matrix, &(Responses){0}, matrix->intercept, &centring))
        return false;
    linalg_multiply(model->unscaled_root, PLAIN, coordinates, PLAIN, p, p, 1, coefficients);
    if (matrix->intercept)
        coefficients[0] += shifted_dot(centring.shifts, 0, coefficients, p);
    return tall_apply_shifted(ctx, matrix, coefficients, centring.shifts, vector);
}
