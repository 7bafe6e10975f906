/* The fit is the slope of the lower convex hull of the running sums. On noisy values, pooling adjacent
 * violators one by one mispredicts every other branch, so sweeps without branches thin the corners first. */
#include "numeric/isotonic.h"

#include "base/simd.h"

#include <glib.h>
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
    return (corner.sum - before.sum) * (int32_t)(after.start - corner.start) <
           (after.sum - corner.sum) * (int32_t)(corner.start - before.start);
}

/* Drops every corner that does not bend up between its neighbours. */
VECTORISED static void sweep(Pools *pools) {
    enum { BLOCK = 256 };
    Pools in = *pools;
    size_t kept = 1;
    for (size_t first = 1; first < in.count; first += BLOCK) {
        size_t count = MIN(BLOCK, in.count - first);
        uint32_t keeps[BLOCK];
        for (size_t k = 0; k < count; k++)
            keeps[k] = bends_up(corner_at(&in, first + k - 1), corner_at(&in, first + k),
                                corner_at(&in, first + k + 1));
        for (size_t k = 0; k < count; k++) {
            set_corner(&in, kept, corner_at(&in, first + k));
            kept += keeps[k];
        }
    }
    set_corner(pools, pools->count = kept, corner_at(&in, in.count));
}

void isotonic_pool(const double *values, size_t count, Pools *pools) {
    double sum = 0;
    for (size_t i = 0; i < count; sum += values[i++])
        set_corner(pools, i, (Corner){(uint32_t)i, sum});
    set_corner(pools, pools->count = count, (Corner){(uint32_t)count, sum});
    for (size_t before = 2 * count; 4 * pools->count < 3 * before; sweep(pools))
        before = pools->count;
    size_t kept = 0;
    for (size_t k = 1; k <= pools->count; k++) {
        Corner corner = corner_at(pools, k);
        while (kept > 0 && !bends_up(corner_at(pools, kept - 1), corner_at(pools, kept), corner))
            kept--;
        set_corner(pools, ++kept, corner);
    }
    pools->count = kept;
}
