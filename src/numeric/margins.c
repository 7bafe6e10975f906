#include "numeric/margins.h"

#include "base/simd.h"

#include <string.h>

enum { SHORTEST_BLOCK = 64 };

/* For each cell of the cross of dimensions `from` up to `to`, its place in the cross of those that are kept.
 * Returns how many places there are. */
static size_t fill_places(Extents extents, Dimensions kept, size_t from, size_t to, uint32_t *places) {
    size_t filled = 1, stride = 1;
    places[0] = 0;
    for (size_t d = to; d-- > from;) {
        size_t step = kept >> d & 1 ? stride : 0;
        for (size_t at = filled; at < filled * extents.lengths[d]; at++)
            places[at] = places[at - filled] + (uint32_t)step;
        filled *= extents.lengths[d];
        stride *= step ? extents.lengths[d] : 1;
    }
    return stride;
}

bool margin_plan(Context *ctx, Arena *arena, Extents extents, Dimensions kept, Margin *margin) {
    size_t split = extents.count, length = 1;
    while (split > 0 && length < SHORTEST_BLOCK)
        length *= extents.lengths[--split];
    size_t blocks = extents.cells / length;
    uint32_t *places = arena_array(ctx, arena, uint32_t, length + blocks);
    if (!places)
        return false;
    size_t run = fill_places(extents, kept, split, extents.count, places);
    size_t run_count = fill_places(extents, kept, 0, split, places + length);
    *margin = (Margin){kept, run * run_count, length, blocks, run, places + length, places};
    return true;
}

VECTORISED void margin_sum(const Margin *margin, const double *restrict array, double *restrict sums,
                           double *restrict spare) {
    size_t length = margin->block_length, run_count = margin->cells / margin->run;
    memset(spare, 0, run_count * length * sizeof *spare);
    for (size_t block = 0; block < margin->block_count; block++) {
        double *pooled = spare + margin->runs[block] * length;
        for (size_t i = 0; i < length; i++)
            pooled[i] += array[block * length + i];
    }
    memset(sums, 0, margin->cells * sizeof *sums);
    for (size_t run = 0; run < run_count; run++)
        for (size_t i = 0; i < length; i++)
            sums[run * margin->run + margin->places[i]] += spare[run * length + i];
}

/* Each run of values, as a whole block. */
static void spread(const Margin *margin, const double *values, double *blocks) {
    for (size_t start = 0; start < margin->cells; start += margin->run)
        for (size_t i = 0; i < margin->block_length; i++)
            *blocks++ = values[start + margin->places[i]];
}

VECTORISED void margin_multiply(const Margin *margin, const double *values, double *restrict array,
                                double *restrict spare) {
    size_t length = margin->block_length;
    spread(margin, values, spare);
    for (size_t block = 0; block < margin->block_count; block++)
        for (size_t i = 0, from = margin->runs[block] * length; i < length; i++)
            array[block * length + i] *= spare[from + i];
}

VECTORISED void margin_add(const Margin *margin, const double *values, double *restrict array,
                           double *restrict spare) {
    size_t length = margin->block_length;
    spread(margin, values, spare);
    for (size_t block = 0; block < margin->block_count; block++)
        for (size_t i = 0, from = margin->runs[block] * length; i < length; i++)
            array[block * length + i] += spare[from + i];
}

/* Takes the mean off each line of `length` cells that are `stride` apart. */
static void centre(double *cells, size_t count, size_t length, size_t stride) {
    for (size_t slab = 0; slab < count; slab += length * stride)
        for (double *line = cells + slab; line < cells + slab + stride; line++) {
            double sum = 0;
            for (size_t i = 0; i < length; i++)
                sum += line[i * stride];
            for (size_t i = 0; i < length; i++)
                line[i * stride] -= sum / (double)length;
        }
}

bool margin_effects(Context *ctx, Extents extents, const size_t *kept, size_t kept_count, const double *array,
                    double *effects, double *spare) {
    g_autoptr(Arena) arena = arena_new();
    Dimensions dimensions = 0;
    for (size_t k = 0; k < kept_count; k++)
        dimensions |= 1U << kept[k];
    Margin margin;
    double *sums = margin_plan(ctx, arena, extents, dimensions, &margin)
                       ? arena_array(ctx, arena, double, margin.cells)
                       : NULL;
    if (!sums)
        return false;
    margin_sum(&margin, array, sums, spare);
    size_t *strides = arena_make(arena, size_t, extents.count), count = 1;
    for (size_t d = extents.count, stride = 1; d-- > 0;)
        if (dimensions >> d & 1) {
            centre(sums, margin.cells, extents.lengths[d], strides[d] = stride);
            stride *= extents.lengths[d];
            count *= extents.lengths[d] - 1;
        }
    for (size_t effect = 0; effect < count; effect++) {
        size_t place = 0;
        for (size_t k = 0, rest = effect; k < kept_count; rest /= extents.lengths[kept[k++]] - 1)
            place += rest % (extents.lengths[kept[k]] - 1) * strides[kept[k]];
        effects[effect] = sums[place] * (double)margin.cells / (double)extents.cells;
    }
    return context_continue(ctx);
}
