/* Reading many plain numbers side by side, one to each lane of a vector. */
#include "base/simd.h"
#include "io/cells/decimal.h"
#include "io/cells/numeral.h"

#include <float.h>

/* Eight characters to a word, the last in the top byte; word 0 ends where the text does. */
typedef struct {
    union {
        uint64_t words[NUMERAL_REACH / 8][NUMERAL_BATCH];
        uint32_t fours[NUMERAL_REACH / 8][2 * NUMERAL_BATCH];
        uint16_t pairs[NUMERAL_REACH / 8][4 * NUMERAL_BATCH];
    };
    int32_t eights[NUMERAL_REACH / 8][NUMERAL_BATCH]; /* what each word comes to */
    uint64_t lengths[NUMERAL_BATCH];
    uint64_t openings[NUMERAL_BATCH]; /* the first two characters, the first in the low byte */
    uint64_t negatives[NUMERAL_BATCH], decimals[NUMERAL_BATCH], faults[NUMERAL_BATCH];
} Batch;

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Digits, one to a byte, are added up in pairs, fours and eights, in the narrowest lanes that hold them. */
INLINED void join_digits(Batch *batch, size_t lanes, int word) {
    enum { FIRST = G_BYTE_ORDER == G_BIG_ENDIAN };
    for (size_t i = 0; i < 4 * lanes; i++)
        batch->pairs[word][i] = (uint16_t)(batch->pairs[word][i] * (10U << 8 | 1)) >> 8;
    for (size_t i = 0; i < lanes; i++) {
        uint32_t first = batch->fours[word][2 * i + FIRST] * (100U << 16 | 1) >> 16;
        uint32_t second = batch->fours[word][2 * i + !FIRST] * (100U << 16 | 1) >> 16;
        batch->eights[word][i] = (int32_t)(first * 10000 + second);
    }
}

/* These give every bit or none. Compilers turn such arithmetic into vector code more surely than a branch. */
INLINED uint64_t if_below(uint64_t small, uint64_t limit) {
    return -((small - limit) >> 63);
}

INLINED uint64_t if_any(uint64_t bits) {
    return -((bits | -bits) >> 63);
}

INLINED void load_lane(Batch *batch, size_t lane, int words, const char *start, const char *end) {
    uint16_t opening;
    memcpy(&opening, start, sizeof opening);
    batch->openings[lane] = GUINT16_FROM_LE(opening);
    batch->lengths[lane] = (uint64_t)(end - start);
    for (int k = 0; k < words; k++) {
        uint64_t word;
        memcpy(&word, end - 8 * (k + 1), sizeof word);
        batch->words[k][lane] = GUINT64_FROM_LE(word);
    }
}

/* Leaves each digit as its value, and zeros in place of the sign and all before it. */
INLINED void clear_lane(Batch *batch, size_t lane, int words) {
    uint64_t opening = batch->openings[lane];
    uint64_t negative = batch->negatives[lane] = if_below((opening & 0xff) ^ '-', 1);
    batch->openings[lane] = ((opening >> 8 & negative) | (opening & ~negative)) & 0xff;
    batch->lengths[lane] += negative;
    uint64_t lengths = batch->lengths[lane]; /* copied to each byte; a long text is refused later */
    lengths |= lengths << 8;
    lengths |= lengths << 16;
    lengths |= lengths << 32;
#pragma GCC unroll 3
    for (int k = 0; k < words; k++) {
        uint64_t distances = 0x0102030405060708U + EACH_BYTE(8 * k); /* from the text's end */
        uint64_t within = (lengths + (EACH_BYTE(0x80) - distances)) & EACH_BYTE(0x80);
        batch->words[k][lane] = (batch->words[k][lane] ^ EACH_BYTE('0')) & ((within << 1) - (within >> 7));
    }
}

/* Moves the digits before the mark up one place, over it. */
INLINED void close_up_lane(Batch *batch, size_t lane, int words, char mark) {
    uint64_t faults = 0;
    uint64_t marked = 0;
    uint64_t after_mark = 0;
#pragma GCC unroll 3
    for (int k = 0; k < words; k++) {
        uint64_t digits = batch->words[k][lane];
        uint64_t others = (((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80)) >> 7;
        faults |= ((digits ^ EACH_BYTE(mark ^ '0')) & ((others << 8) - others)) |
                  (others & ((others - 1) | marked));
        uint64_t moving = marked | (((others << 8) - 1) & if_any(others));
        uint64_t moved = digits << 8 | (k + 1 < words ? batch->words[k + 1][lane] >> 56 : 0);
        batch->words[k][lane] = (digits & ~moving) | (moved & moving);
        marked |= if_any(others);
        after_mark += ~moving & EACH_BYTE(1);
    }
    uint64_t length = batch->lengths[lane];
    uint64_t leading_zero = if_below(1, length) & if_below(batch->openings[lane] ^ '0', 1);
    uint64_t identifier = ~marked & (if_below(MOST_WHOLE_DIGITS, length) | leading_zero);
    batch->faults[lane] =
        faults | identifier | if_below(length + marked, 1) | if_below(NUMERAL_REACH, length);
    batch->decimals[lane] = (after_mark & marked) * EACH_BYTE(1) >> 56;
}

INLINED double value_of_lane(const Batch *batch, size_t lane, int words) {
    uint64_t faults = batch->faults[lane];
    uint64_t decimals = batch->decimals[lane];
    double top = words > 2 ? batch->eights[2][lane] : 0;
    double high = words > 1 ? batch->eights[1][lane] : 0;
    double low = batch->eights[0][lane];
    double power = power_of_ten(decimals & (words > 2 ? 31 : 8 * (uint64_t)words - 1));
    if (words > 2)
        faults |= if_below(bits_of(999), bits_of(top)) | if_below(MOST_EXACT_POWER, decimals);
    double size = words > 2 ? long_quotient(top * 1e8 + high, low, power) : (high * 1e8 + low) / power;
    return double_of(bits_of(size) | batch->negatives[lane] << 63 | (bits_of(NAN) & if_any(faults)));
}

INLINED bool read_lanes(const char *base, const uint32_t *starts, const uint32_t *ends, size_t count,
                        int words, char mark, double *values) {
    Batch batch;
    size_t lanes = (count + LANES - 1) / LANES * LANES; /* whole vectors, with the last text repeated */
    for (size_t i = 0; i < count; i++)
        load_lane(&batch, i, words, base + starts[i], base + ends[i]);
    for (size_t i = count; i < lanes; i++)
        load_lane(&batch, i, words, base + starts[count - 1], base + ends[count - 1]);
    /* Short loops let the processor overlap more of their passes than one long one. */
    for (size_t i = 0; i < lanes; i++)
        clear_lane(&batch, i, words);
    for (size_t i = 0; i < lanes; i++)
        close_up_lane(&batch, i, words, mark);
    for (int k = 0; k < words; k++)
        join_digits(&batch, lanes, k);
    double spare[NUMERAL_BATCH];
    double *restrict results = lanes == count ? values : spare;
    uint64_t exponents = 0;
    for (size_t i = 0; i < lanes; i++) {
        results[i] = value_of_lane(&batch, i, words);
        exponents |= (bits_of(results[i]) & bits_of(INFINITY)) + bits_of(DBL_MIN); /* only NaN's overflows */
    }
    if (lanes > count)
        memcpy(values, results, count * sizeof *values);
    return exponents >> 63;
}

VECTORISED bool numeral_read_many(const char *base, const uint32_t *starts, const uint32_t *ends,
                                  size_t count, char mark, double *values) {
    uint32_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, ends[i] - starts[i]);
    if (longest <= 8)
        return read_lanes(base, starts, ends, count, 1, mark, values);
    if (longest <= 16)
        return read_lanes(base, starts, ends, count, 2, mark, values);
    return read_lanes(base, starts, ends, count, 3, mark, values);
}
