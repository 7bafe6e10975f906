#include "numeric/beside.h"

typedef struct {
    TallMatrix matrix;
    const TallMatrix *inner;
    const double *const *columns;
} Beside;

static void load(const void *source, TallBlock *block) {
    const Beside *beside = source;
    const TallMatrix *inner = beside->inner;
    inner->load(inner->source, block);
    for (size_t j = inner->dense_count; j < beside->matrix.dense_count; j++)
        block->dense[j] = beside->columns[j - inner->dense_count] + block->start;
}

TallMatrix *tall_beside(Arena *arena, const TallMatrix *matrix, const double *const *columns, size_t count) {
    Beside *beside = arena_make(arena, Beside, 1);
    const double **own = arena_make(arena, const double *, count);
    size_t *dense_columns = arena_make(arena, size_t, matrix->dense_count + count);
    for (size_t j = 0; j < matrix->dense_count; j++)
        dense_columns[j] = tall_dense_column(matrix, j);
    for (size_t k = 0; k < count; k++) {
        own[k] = columns[k];
        dense_columns[matrix->dense_count + k] = matrix->columns + k;
    }
    *beside = (Beside){*matrix, matrix, own};
    beside->matrix.columns += count;
    beside->matrix.dense_count += count;
    beside->matrix.dense_columns = dense_columns;
    beside->matrix.load = load;
    beside->matrix.source = beside;
    return &beside->matrix;
}
