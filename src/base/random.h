/* Random streams: xoshiro256++ (Blackman and Vigna 2021), seeded by SplitMix64. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state[4];
} Random;

/* Stream number `index` of the family `key`. Parallel work draws one key from the workspace's stream, and
 * gives each replicate or block of rows the stream with its own index. */
Random random_stream(uint64_t key, uint64_t index);

static inline uint64_t random_rotate(uint64_t bits, int by) {
    return bits << by | bits >> (64 - by);
}

static inline uint64_t random_bits(Random *random) {
    uint64_t *s = random->state;
    uint64_t bits = random_rotate(s[0] + s[3], 23) + s[0];
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = random_rotate(s[3], 45);
    return bits;
}

/* Strictly between 0 and 1. */
static inline double random_uniform(Random *random) {
    return ((double)(int64_t)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to bound - 1, each equally likely (Lemire 2019). */
static inline uint32_t random_below(Random *random, uint32_t bound) {
    uint64_t product;
    do
        product = (random_bits(random) >> 32) * bound;
    while ((uint32_t)product < bound && (uint32_t)product < -bound % bound);
    return (uint32_t)(product >> 32);
}
