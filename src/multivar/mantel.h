/* Mantel's (1967) test of the correlation between dissimilarities, and its partial form (Smouse, Long and
 * Sokal 1986). The rows of the first are permuted. */
#pragma once

#include "multivar/distances.h"
#include "numeric/permute.h"

typedef struct {
    const Distances *distances[3]; /* on the same rows, in one order; the third is held constant */
    const char *names[3];
    size_t count;
    bool by_ranks;
} MantelRequest;

bool mantel(Context *ctx, MantelRequest request, Permutations permutations, double *statistic, double *p);
