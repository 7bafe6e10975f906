/* Double-double arithmetic (Dekker 1971): about 32 digits, alike on every processor. */
#pragma once

#include <math.h>

typedef struct {
    double high, low;
} Wide;

static inline Wide wide_of(double value) {
    return (Wide){value, 0};
}

/* The exact sum of two doubles (Knuth). */
static inline Wide wide_sum(double a, double b) {
    double sum = a + b;
    double part = sum - a;
    return (Wide){sum, (a - (sum - part)) + (b - part)};
}

static inline Wide wide_product(double a, double b) {
    double product = a * b;
    return (Wide){product, fma(a, b, -product)};
}

/* One step of a compensated sum. The total is not normalised; wide_value reads it. */
static inline void wide_accumulate(Wide *total, double value) {
    Wide sum = wide_sum(total->high, value);
    *total = (Wide){sum.high, total->low + sum.low};
}

static inline double wide_value(Wide a) {
    return isfinite(a.high) ? a.high + a.low : a.high;
}

static inline Wide wide_add(Wide a, Wide b) {
    Wide sum = wide_sum(a.high, b.high);
    return wide_sum(sum.high, sum.low + (a.low + b.low));
}

static inline Wide wide_negate(Wide a) {
    return (Wide){-a.high, -a.low};
}

static inline Wide wide_multiply(Wide a, Wide b) {
    Wide product = wide_product(a.high, b.high);
    double low = product.low + (a.high * b.low + a.low * b.high);
    double high = product.high + low;
    return (Wide){high, low - (high - product.high)};
}

static inline Wide wide_divide(Wide a, Wide b) {
    double first = a.high / b.high;
    Wide rest = wide_add(a, wide_multiply(b, wide_of(-first)));
    return wide_sum(first, rest.high / b.high);
}

static inline Wide wide_sqrt(Wide a) {
    double root = sqrt(a.high);
    Wide rest = wide_add(a, wide_negate(wide_product(root, root)));
    return wide_sum(root, rest.high / (2 * root));
}
