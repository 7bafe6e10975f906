/* The least-squares estimate of a correlation that falls off as alpha^lag. */
#pragma once

#include "model/gee/working.h"

/* Minimises the weighted sum of (r[j] r[k] / scale - alpha^lag)² over all pairs of rows in a cluster,
 * starting from the present alpha. The arguments are those of working_estimate. */
bool ar1_estimate(Context *ctx, Working *working, const double *weighted, const double *weights);

static inline double ar1_power(double alpha, int32_t lag) {
    return lag == 0 ? 1 : lag == 1 ? alpha : pow(alpha, lag);
}
