/* Permutation tests. Each permutation has a random stream of its own, so p does not depend on the threads. */
#pragma once

#include "base/random.h"
#include "numeric/partition.h"

typedef struct {
    Grouping strata; /* rows change places only within one, and all are in one; one_group(rows) for none */
    size_t count;
    uint64_t key; /* random_bits of the workspace's stream */
} Permutations;

/* Is given `count` permutations end to end; in each, place i takes row `order[i]`. Writes the statistics of
 * the first, then those of the second, and so on. It runs on any thread, and may allocate. */
typedef bool (*PermutedStatistics)(Context *ctx, const void *data, const uint32_t *orders, size_t count,
                                   double *statistics);

typedef struct {
    PermutedStatistics compute;
    const void *data;
    size_t width; /* statistics for each permutation; they have no units, as F and r have none */
    size_t batch; /* the most permutations for one call */
    double work;  /* nanoseconds for each permutation */
} PermutationTest;

/* The statistics of the rows as they stand. */
bool permutation_observe(Context *ctx, PermutationTest test, size_t rows, double *observed);

/* For each statistic, p = (1 + those at least as large as observed) / (1 + count), where one that is equal
 * but for rounding counts. It is NaN if the observed one is, or there are no permutations. */
bool permutation_p(Context *ctx, Permutations permutations, PermutationTest test, const double *observed,
                   double *p);
