#include "base/random.h"

static uint64_t split_mix(uint64_t *counter) {
    uint64_t z = *counter += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

Random random_stream(uint64_t key, uint64_t index) {
    uint64_t counter = split_mix(&key) + index;
    counter = split_mix(&counter);
    uint64_t a = split_mix(&counter), b = split_mix(&counter), c = split_mix(&counter);
    return (Random){{a, b, c, split_mix(&counter)}};
}
