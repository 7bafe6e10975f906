/* The two-sided p of a correlation, from t on n - 2 degrees of freedom. */
#pragma once

#include "base/arena.h"

typedef struct CorrelationTest CorrelationTest;

enum { CORRELATION_TESTS_WORTH_PREPARING = 20000 };

/* Prepares for many correlations on `n` rows each; NULL if those are too few. */
const CorrelationTest *correlation_test_new(Arena *arena, double n);

/* `prepared` is for the same n, or NULL. */
double correlation_p(const CorrelationTest *prepared, double r, double n);
