/* A pass over grouped rows takes them a few at a time. Where the table is sorted, a run of one group is
 * handled as a plain array, rather than by each row waiting for the last. */
#pragma once

#include "base/context.h"
#include "base/simd.h"

enum { FEW_ROWS = 64 };

/* The stretch that starts at `row`; `is_run` says whether it is a run. If not, it has at most FEW_ROWS. */
static inline size_t stretch_end(const int32_t *ids, const double *x, size_t row, size_t end, bool *is_run) {
    enum { FETCH_AHEAD = 256 };
    size_t next = MIN(row + FEW_ROWS, end);
    for (size_t i = row + FETCH_AHEAD; i < MIN(next + FETCH_AHEAD, end); i += LANES)
        __builtin_prefetch(x + i);
    *is_run = false;
    if ((ids[row] ^ ids[next - 1]) | (ids[row] ^ ids[(row + next) / 2]) | (ids[row] < 0))
        return next;
    size_t last = row;
    while (last < end && ids[last] == ids[row])
        last++;
    *is_run = last >= next;
    return MAX(last, next);
}
