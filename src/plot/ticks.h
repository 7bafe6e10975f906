/* Round values along an axis, and their labels. */
#pragma once

#include "result/figure.h"

typedef struct {
    double value;
    const char *label;
} Tick;

typedef struct {
    Tick *at; /* rising */
    size_t count;
} Ticks;

/* The least of 1, 2 or 5 times a power of ten that is at least `size`. */
double round_step(double size);

static inline double next_round_step(double step) {
    return round_step(1.5 * step);
}

/* `count` times a round step, as the double nearest to that decimal: 3 × 0.1 is 0.3. */
double round_multiple(double count, double step);

/* A part of the range's length, which does not overflow where the whole would. */
static inline double extent_part(Extent range, double parts) {
    return (range.high / 2 - range.low / 2) / parts * 2;
}

/* `count` evenly spaced values, from one end of the range to the other. */
void extent_divide(Extent range, size_t count, double *values);

/* The range, widened if it is empty or too short for doubles to divide. */
Extent extent_spread(Extent range);

/* The multiples of a round step that lie in the range. */
Ticks ticks_every(Arena *arena, Extent range, double step);

/* The finest round numbers, powers of ten or calendar dates of which at most `most` lie in the range. */
Ticks ticks_within(Arena *arena, const Axis *axis, Extent range, size_t most);
