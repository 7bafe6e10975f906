#include "model/projection.h"

#include "numeric/linalg.h"

typedef struct {
    const TallMatrix *matrix;
    const double *v;
    size_t size; /* of one stripe's sums */
    double *sums;
} Transposed;

static void add_block(void *data, size_t stripe, const TallBlock *block) {
    const Transposed *pass = data;
    tall_add_transposed(pass->matrix, block, pass->v + block->start, NULL, pass->sums + stripe * pass->size);
}

bool projection_coordinates(Context *ctx, const Model *model, const double *v, double *coordinates) {
    enum { CACHE_GAP = 16 };
    const TallMatrix *matrix = model->gradient;
    size_t p = model->count, size = tall_expanded_size(matrix) + CACHE_GAP;
    Stripes stripes = tall_stripes(matrix, size);
    mem_auto double *sums = mem_new0(ctx, double, size *stripes.count + p);
    if (!sums ||
        !tall_pass(ctx, matrix, (TallPass){stripes, 0, 1, add_block, &(Transposed){matrix, v, size, sums}}))
        return false;
    for (size_t at = size; at < size * stripes.count; at++)
        sums[at % size] += sums[at];
    double *by_column = sums + size * stripes.count;
    tall_collapse(matrix, sums, by_column);
    linalg_multiply(model->unscaled_root, TRANSPOSED, by_column, PLAIN, p, p, 1, coordinates);
    return true;
}

bool projection_vector(Context *ctx, const Model *model, const double *coordinates, double *vector) {
    size_t p = model->count;
    mem_auto double *coefficients = mem_new(ctx, double, p);
    if (coefficients)
        linalg_multiply(model->unscaled_root, PLAIN, coordinates, PLAIN, p, p, 1, coefficients);
    return coefficients && tall_apply(ctx, model->gradient, coefficients, vector);
}
