#include "numeric/adjust.h"

#include "base/memory.h"
#include "numeric/sort.h"

#include <math.h>

bool adjust_p_values(Context *ctx, Adjustment method, const double *p, size_t count, double *adjusted) {
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    if (!order || !sort_order(ctx, p, count, order))
        return false;
    size_t tests = count;
    for (; tests > 0 && isnan(p[order[tests - 1]]); tests--)
        adjusted[order[tests - 1]] = NAN;
    double largest = 0;
    for (size_t rank = 0; rank < tests; rank++) {
        largest = fmax(largest, p[order[rank]] * (double)(method == ADJUST_HOLM ? tests - rank : tests));
        adjusted[order[rank]] = fmin(largest, 1);
    }
    return true;
}
