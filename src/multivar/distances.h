/* Dissimilarities as a result, with the rows that they lie between. */
#pragma once

#include "multivar/dissimilarity.h"
#include "result/result.h"

typedef struct {
    Triangle triangle;
    const char *title;
    bool euclidean; /* known to be distances between points */
    const Table *source;
    const Rows *rows;    /* in the source; never NULL */
    const Column *names; /* each row's label, or its number */
    double min, mean, max;
} Distances;

extern const ResultKind distances_kind;

/* With room for a triangle on those of the source's rows. All of it lives in the arena. */
Distances *distances_new(Context *ctx, Arena *arena, const Table *source, const Rows *rows);

/* Sets the least, mean and greatest once the triangle is filled. Refuses a cell that is not finite. */
bool distances_summarise(Context *ctx, Distances *distances);

/* Those between some of the rows, in the order given. It borrows from `distances`, or is that. */
const Distances *distances_take(Context *ctx, Arena *arena, const Distances *distances, const Rows *picked);

/* `other` with its rows in the order of `distances`. Refuses, by the names given, if the rows differ. */
const Distances *distances_align(Context *ctx, Arena *arena, const Distances *distances, const char *name,
                                 const Distances *other, const char *other_name);

/* Refuses dissimilarities that are all 0. */
bool distances_require_spread(Context *ctx, const Distances *distances);

/* A power of two that brings the greatest near 1, so that squares and their sums stay in range. */
static inline double distances_scale(const Distances *distances) {
    return ldexp(1, -CLAMP(ilogb(distances->max), -1000, 1000));
}

/* The sum of squares about the centroid, Σ d² / n, in the units of that scale. */
bool distances_total_squares(Context *ctx, const Distances *distances, double *total);

/* The standard deviation of the dissimilarities; 0 where they differ only by rounding. */
bool distances_sd(Context *ctx, const Distances *distances, double *sd);

/* A table with the column `row`, for a result to add to. */
Table *distances_row_table(Context *ctx, const Distances *distances);

/* Makes the result their own: they must live in its arena. */
bool distances_report(Context *ctx, const Distances *distances, Result *result);
