#include "model/projection.h"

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

bool projection_vector(Context *ctx, const Model *model, const double *coordinates, double *vector) {
    size_t p = model->count;
    mem_auto double *coefficients = mem_new(ctx, double, p);
    if (coefficients)
        linalg_multiply(model->unscaled_root, PLAIN, coordinates, PLAIN, p, p, 1, coefficients);
    return coefficients && tall_apply(ctx, model->gradient, coefficients, vector);
}
