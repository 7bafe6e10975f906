#include "numeric/beside.h"

typedef struct {
    TallMatrix matrix;
    const TallMatrix *inner;
    const double *const *columns; /* or else they are computed */
    ColumnFiller fill;
    const void *data;
} Beside;

static void load(const void *source, TallBlock *block) {
    const Beside *beside = source;
    const TallMatrix *inner = beside->inner;
    double *space = block->number_space + (inner->dense_count + inner->slot_count) * block->stride;
    inner->load(inner->source, block);
    if (beside->fill)
        beside->fill(beside->data, block, space);
    for (size_t k = 0; k < beside->matrix.dense_count - inner->dense_count; k++)
        block->dense[inner->dense_count + k] =
            beside->fill ? space + k * block->stride : beside->columns[k] + block->start;
}

static TallMatrix *widen(Arena *arena, Beside from, size_t count) {
    const TallMatrix *matrix = from.inner;
    Beside *beside = arena_make(arena, Beside, 1);
    size_t *dense_columns = arena_make(arena, size_t, matrix->dense_count + count);
    for (size_t j = 0; j < matrix->dense_count; j++)
        dense_columns[j] = tall_dense_column(matrix, j);
    for (size_t k = 0; k < count; k++)
        dense_columns[matrix->dense_count + k] = matrix->columns + k;
    *beside = from;
    beside->matrix = *matrix;
    beside->matrix.columns += count;
    beside->matrix.dense_count += count;
    beside->matrix.dense_columns = dense_columns;
    beside->matrix.load = load;
    beside->matrix.source = beside;
    return &beside->matrix;
}

TallMatrix *tall_beside(Arena *arena, const TallMatrix *matrix, const double *const *columns, size_t count) {
    const double **own = arena_make(arena, const double *, count);
    for (size_t k = 0; k < count; k++)
        own[k] = columns[k];
    return widen(arena, (Beside){.inner = matrix, .columns = own}, count);
}

TallMatrix *tall_beside_computed(Arena *arena, const TallMatrix *matrix, size_t count, ColumnFiller fill,
                                 const void *data) {
    return widen(arena, (Beside){.inner = matrix, .fill = fill, .data = data}, count);
}
