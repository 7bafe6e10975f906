/* A symmetric matrix with a zero diagonal, stored once: row i has its i cells to the left of the diagonal. */
#pragma once

#include "base/arena.h"
#include "base/parallel.h"

typedef struct {
    size_t size;
    double *cells;
} Triangle;

static inline size_t triangle_cells(size_t size) {
    return size * (size - 1) / 2;
}

static inline double *triangle_row(Triangle triangle, size_t row) {
    return triangle.cells + triangle_cells(row);
}

static inline double triangle_at(Triangle triangle, size_t i, size_t j) {
    return i == j ? 0 : triangle_row(triangle, MAX(i, j))[MIN(i, j)];
}

/* With cells to be filled in. One that cannot fit is refused with the size that it needs. */
bool triangle_new(Context *ctx, Arena *arena, size_t size, Triangle *triangle);

/* The triangle of these rows and columns, in this order. */
bool triangle_take(Context *ctx, Arena *arena, Triangle from, const uint32_t *rows, size_t count,
                   Triangle *taken);

/* The rows are cut, by the size alone, into bands with about as many cells each. */
size_t triangle_band_count(size_t size);

/* Runs `task` on every band, in parallel. `cell_work` is in nanoseconds. */
typedef bool (*BandTask)(Context *ctx, void *data, size_t band, Range rows);
bool triangle_each_band(Context *ctx, size_t size, double cell_work, BandTask task, void *data);

/* out = S x for `count` vectors, end to end, where S has the squares of `scale` times the cells. */
bool triangle_multiply_squares(Context *ctx, Triangle triangle, double scale, const double *x, size_t count,
                               double *out);
