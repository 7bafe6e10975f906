/* Multidimensional scaling: points whose distances follow some dissimilarities. */
#pragma once

#include "multivar/distances.h"

typedef struct Scaling {
    const Distances *distances;
    size_t dims;    /* fewer than the rows */
    double *scores; /* rows by dims, on principal axes */

    /* Classical. */
    double *eigenvalues, trace;
    bool indefinite; /* some eigenvalue is negative */

    /* Nonmetric. */
    size_t starts;  /* 0 for a classical scaling */
    size_t reached; /* how many came to the least stress */
    double stress;
    bool converged;
} Scaling;

/* Each needs `distances` and `dims` set, and puts its arrays in the arena. */

/* Torgerson's and Gower's principal coordinates. It lowers `dims` to the number of positive eigenvalues. */
bool scaling_classical(Context *ctx, Arena *arena, Scaling *scaling);

/* Kruskal's: the best of `starts`, of which the first is the classical map and the others are drawn from the
 * streams of `key`. The points' root mean square distance from their centre is 1. */
bool scaling_nonmetric(Context *ctx, Arena *arena, Scaling *scaling, uint64_t key);

/* Makes the result an ordination. The scaling and its distances must last as long as the result. */
bool scaling_report(Context *ctx, const Scaling *scaling, Result *result);
/* NULL if the result is not of `mds`. */
const Scaling *scaling_of(const Result *result);

/* For every pair of rows: the dissimilarity, the distance in the map and, if it is nonmetric, the monotone
 * fit (the pairs are then in rising order). */
bool scaling_pairs(Context *ctx, const Scaling *scaling, double *dissimilarities, double *lengths,
                   double *fits);
