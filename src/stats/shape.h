/* How the shape of a sample departs from the normal. */
#pragma once

#include "stats/test.h"

/* From moments with divisor n. Both are 0 for a normal distribution, and NaN for a constant. */
typedef struct {
    double skewness, kurtosis;
} SampleShape;

SampleShape shape_of(Sample sample);

/* Enough to matter for a t test or an interval on a small sample. */
static inline bool shape_is_marked(SampleShape shape) {
    return fabs(shape.skewness) > 1 || shape.kurtosis > 2;
}

/* Follows "the values are": "skewed to the right". NULL if neither measure is far from 0. */
const char *shape_words(SampleShape shape);
