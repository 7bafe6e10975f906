/* Random draws from the distributions, on a stream of the caller's. Impossible parameters give NaN. */
#pragma once

#include "base/random.h"
#include "numeric/distributions.h"

#include <stddef.h>

double draw_one(Random *random, Distribution distribution);
/* The same as `count` calls of draw_one, but faster. */
void draw_many(Random *random, Distribution distribution, double *out, size_t count);
