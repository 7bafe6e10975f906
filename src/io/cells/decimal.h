/* From decimal digits to the nearest double, without branches. */
#pragma once

#include "base/simd.h"
#include "numeric/wide.h"

#include <stdint.h>
#include <string.h>

enum { MOST_WHOLE_DIGITS = 15, MOST_EXACT_POWER = 22 /* of ten, in a double */ };

INLINED uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINED double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINED double one_or(double value, uint64_t bit) {
    return double_of(bits_of(1) ^ ((bits_of(1) ^ bits_of(value)) & -(bit & 1)));
}

/* Without a table, which vector code would have to gather from. */
INLINED double power_of_ten(uint64_t exponent) {
    return one_or(1e1, exponent) * one_or(1e2, exponent >> 1) * one_or(1e4, exponent >> 2) *
           one_or(1e8, exponent >> 3) * one_or(1e16, exponent >> 4);
}

/* (high × 10^8 + low) / power, from a quotient in double-double. NaN if that lies too near the midpoint
 * between two doubles to be sure of the rounding. */
INLINED double long_quotient(double high, double low, double power) {
    Wide product = wide_product(high, 1e8);
    Wide whole = wide_sum(product.high, low);
    double first = whole.high / power;
    double second = (fma(-first, power, whole.high) + (whole.low + product.low)) / power;
    double rounded = first + second * (1 + 0x1p-48);
    return rounded == first + second * (1 - 0x1p-48) ? rounded : NAN;
}
