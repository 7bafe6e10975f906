/* The fit is the slope of the lower convex hull of the running sums. On noisy values, pooling adjacent
 * violators one by one mispredicts every other branch. So the hull of a sample of the sums is found first,
 * and only the few sums that lie below it are pooled. */
#include "numeric/isotonic.h"

#include <stdbool.h>

typedef struct {
    uint32_t start;
    double sum;
} Corner;

static inline Corner corner_at(const Pools *pools, size_t k) {
    return (Corner){pools->starts[k], pools->sums[k]};
}

static inline void set_corner(Pools *pools, size_t k, Corner corner) {
    pools->starts[k] = corner.start;
    pools->sums[k] = corner.sum;
}

static inline bool bends_up(Corner before, Corner corner, Corner after) {
    return (corner.sum - before.sum) * (after.start - corner.start) <
           (after.sum - corner.sum) * (corner.start - before.start);
}

static void pool_violators(Pools *pools) {
    size_t kept = 0;
    for (size_t k = 1; k <= pools->count; k++) {
        Corner corner = corner_at(pools, k);
        while (kept > 0 && !bends_up(corner_at(pools, kept - 1), corner_at(pools, kept), corner))
            kept--;
        set_corner(pools, ++kept, corner);
    }
    pools->count = kept;
}

void isotonic_pool(const double *values, size_t count, Pools *pools) {
    enum { MOST_SAMPLED = 4096, LEAST_STRIDE = 16 };
    double sum = 0, *sums = pools->sums, sampled_sums[MOST_SAMPLED + 1];
    for (size_t i = 0; i < count; sum += values[i++])
        sums[i] = sum;
    uint32_t sampled_starts[MOST_SAMPLED + 1];
    Pools sample = {0, sampled_starts, sampled_sums};
    for (size_t i = 0; i < count; i += count / MOST_SAMPLED + LEAST_STRIDE)
        set_corner(&sample, sample.count++, (Corner){(uint32_t)i, sums[i]});
    set_corner(&sample, sample.count, (Corner){(uint32_t)count, sum});
    pool_violators(&sample);
    size_t kept = 0;
    for (size_t k = 0; k < sample.count; k++) {
        Corner from = corner_at(&sample, k);
        double slope = pool_mean(&sample, k);
        set_corner(pools, kept++, from);
        for (uint32_t i = from.start + 1, end = sampled_starts[k + 1]; i < end; i++)
            if (sums[i] - from.sum < slope * (i - from.start))
                set_corner(pools, kept++, (Corner){i, sums[i]});
    }
    set_corner(pools, pools->count = kept, (Corner){(uint32_t)count, sum});
    pool_violators(pools);
}
