/* Monotone regression: the least-squares fit to a sequence that never falls. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The fit is constant on each pool. Pool k runs from starts[k] up to starts[k + 1]. */
typedef struct {
    size_t count;
    uint32_t *starts;
    double *sums; /* of the values before each start */
} Pools;

/* The pools' arrays need room for one more than the values, of which there is at least one. */
void isotonic_pool(const double *values, size_t count, Pools *pools);

static inline double pool_mean(const Pools *pools, size_t k) {
    return (pools->sums[k + 1] - pools->sums[k]) / (pools->starts[k + 1] - pools->starts[k]);
}
