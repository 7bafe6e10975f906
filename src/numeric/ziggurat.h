/* Standard normal draws by the ziggurat of Marsaglia and Tsang (2000). The layer and the position in it come
 * from separate bits (Doornik 2005). */
#pragma once

#include "base/random.h"

#include <math.h>

enum { ZIGGURAT_LAYERS = 256 };

/* The half-width of each layer, from the lowest up, and then 0. */
extern const double ziggurat_edges[ZIGGURAT_LAYERS + 1];

/* Decides on a point outside its layer's core: the draw, or NaN to try again. */
double ziggurat_settle(Random *random, unsigned layer, double x);

static inline double random_normal(Random *random) {
    for (;;) {
        uint64_t bits = random_bits(random);
        unsigned layer = bits % ZIGGURAT_LAYERS;
        double x = (double)((int64_t)bits >> 11) * 0x1p-52 * ziggurat_edges[layer];
        if (__builtin_expect(fabs(x) < ziggurat_edges[layer + 1], 1))
            return x;
        Random copy = *random; /* lets the caller keep its state in registers */
        x = ziggurat_settle(&copy, layer, x);
        *random = copy;
        if (!isnan(x))
            return x;
    }
}
