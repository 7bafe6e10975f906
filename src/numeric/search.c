#include "numeric/search.h"

#include <math.h>
#include <stdint.h>

/* A double's bits, read as a sign and a size, give its place among all doubles. */
typedef union {
    double number;
    int64_t bits;
} Bits;

static int64_t place_of(double x) {
    int64_t size = (Bits){.number = fabs(x)}.bits;
    return x < 0 ? -size : size;
}

static double at_place(int64_t place) {
    return place < 0 ? -(Bits){.bits = -place}.number : (Bits){.bits = place}.number;
}

double least_passing(double low, bool (*passes)(const void *data, double x), const void *data) {
    int64_t failing = place_of(low) - 1, passing = place_of(INFINITY);
    while (failing + 1 < passing) {
        int64_t middle = failing + (int64_t)(((uint64_t)passing - (uint64_t)failing) / 2);
        if (passes(data, at_place(middle)))
            passing = middle;
        else
            failing = middle;
    }
    return at_place(passing);
}
