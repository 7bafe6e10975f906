/* Margins of an array of any number of dimensions, the first of which varies slowest. */
#pragma once

#include "base/arena.h"

/* A bit for each dimension. */
typedef uint32_t Dimensions;

typedef struct {
    size_t count;
    const size_t *lengths;
    size_t cells;
} Extents;

/* The array is cut into blocks, each of which spans its last few dimensions. A cell's place in the margin is
 * that of its block plus that of its position there, so whole blocks can be added and scaled as vectors. */
typedef struct {
    Dimensions kept;
    size_t cells;
    size_t block_length, block_count;
    size_t run;             /* the margin's cells that one block covers */
    const uint32_t *runs;   /* for each block, which run of the margin it covers */
    const uint32_t *places; /* for each position in a block, its place in the run */
} Margin;

bool margin_plan(Context *ctx, Arena *arena, Extents extents, Dimensions kept, Margin *margin);

/* In each of these, `spare` has room for the whole array. */
void margin_sum(const Margin *margin, const double *array, double *sums, double *spare);
/* Each cell of the array is multiplied by, or has added to it, the value for its cell of the margin. */
void margin_multiply(const Margin *margin, const double *values, double *array, double *spare);
void margin_add(const Margin *margin, const double *values, double *array, double *spare);

/* Writes the interaction of the kept dimensions, as in a balanced analysis of variance of the array: it sums
 * to zero along each. Their last levels are left out, and the first that is listed varies fastest. */
bool margin_effects(Context *ctx, Extents extents, const size_t *kept, size_t kept_count, const double *array,
                    double *effects, double *spare);
