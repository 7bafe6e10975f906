/* Each kind of byte in a block becomes a mask, and a running parity of the quotes shows what is inside them,
 * as in simdjson (Langdale and Lemire 2019). */
#include "io/delimited/marks.h"

#include "base/simd.h"
#include "io/cells/cell.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { FEEDS, RETURNS, QUOTES, SEPARATORS, KINDS, READ_AHEAD = 2048 };

/* Written in parts, so a mask has its first bytes' bits first in memory. */
typedef uint64_t Masks[KINDS][MARKED_BLOCKS + 1];

typedef signed char Bytes __attribute__((vector_size(16)));

/* One bit from each byte of a comparison. */
static inline uint16_t bits_of(Bytes matches) {
#ifdef __x86_64__
    return (uint16_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    for (int i = 0; i < 2; i++)
        halves[i] = (GUINT64_FROM_LE(halves[i]) & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return GUINT16_TO_LE((uint16_t)(halves[0] | halves[1] << 8));
#endif
}

/* `matches` gives a bit for each of the `bytes` that is the one `wanted`. */
#define DEFINE_FIND(name, attributes, Bits, matches)                                                         \
    attributes static void name(const char *text, size_t blocks, const char sought[KINDS], Masks masks) {    \
        typedef signed char Vector __attribute__((vector_size(8 * sizeof(Bits))));                           \
        const signed char all_wanted[KINDS] = {sought[0], sought[1], sought[2], sought[3]};                  \
        for (size_t block = 0; block < blocks; block++, text += BLOCK_BYTES) {                               \
            __builtin_prefetch(text + READ_AHEAD);                                                           \
            for (size_t part = 0; part < BLOCK_BYTES / sizeof(Vector); part++) {                             \
                Vector bytes;                                                                                \
                memcpy(&bytes, text + part * sizeof bytes, sizeof bytes);                                    \
                for (int kind = 0; kind < KINDS; kind++) {                                                   \
                    Vector wanted = all_wanted[kind] - (Vector){0};                                          \
                    Bits bits = (Bits)(matches);                                                             \
                    memcpy((char *)&masks[kind][block] + part * sizeof bits, &bits, sizeof bits);            \
                }                                                                                            \
            }                                                                                                \
        }                                                                                                    \
    }

DEFINE_FIND(find_baseline, , uint16_t, bits_of((Bytes)(bytes == wanted)))
#ifdef __x86_64__
DEFINE_FIND(find_avx2, __attribute__((target("avx2"))), uint32_t,
            _mm256_movemask_epi8((__m256i)(bytes == wanted)))
DEFINE_FIND(find_avx512, __attribute__((target("avx512bw"))), uint64_t,
            _mm512_cmpeq_epi8_mask((__m512i)bytes, (__m512i)wanted))
#endif

static void find(const char *text, size_t blocks, const char sought[KINDS], Masks masks) {
#ifdef __x86_64__
    (__builtin_cpu_supports("avx512bw") ? find_avx512
     : __builtin_cpu_supports("avx2")   ? find_avx2
                                        : find_baseline)(text, blocks, sought, masks);
#else
    find_baseline(text, blocks, sought, masks);
#endif
    for (int kind = 0; kind < KINDS; kind++)
        for (size_t block = 0; block < blocks; block++)
            masks[kind][block] = GUINT64_FROM_LE(masks[kind][block]);
}

/* As a loop, this would keep its caller's from being vectorised. */
static inline uint64_t running_parity(uint64_t bits) {
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Whether there are only spaces between the start of its field and a quote. */
static bool opens_field(const char *quote, char separator) {
    for (size_t space; quote[-1] != separator && (space = space_before(quote - 2, quote));)
        quote -= space;
    return quote[-1] == separator || quote[-1] == '\n' || quote[-1] == '\r';
}

/* Turns each block's quotes into the bytes inside them. A quote counts if it opens a field, closes one, or
 * follows one that closed; any other is struck out. */
static inline void find_quoted(Marks *marks, uint64_t *quotes, const uint64_t *field_starts) {
    size_t count = marks->count;
    uint64_t parities[MARKED_BLOCKS];
    for (size_t i = 0; i < count; i++)
        parities[i] = running_parity(quotes[i]);
    uint64_t in_quotes = marks->in_quotes;
    uint64_t after_quote = marks->after_quote;
    for (size_t i = 0; i < count; i++) {
        uint64_t counted = quotes[i];
        uint64_t inside = parities[i] ^ in_quotes;
        uint64_t may_open = field_starts[i] | after_quote;
        for (uint64_t doubtful; (doubtful = counted & inside & ~(may_open | counted << 1));) {
            uint64_t quote = doubtful & -doubtful;
            if (opens_field(marks->start + i * BLOCK_BYTES + __builtin_ctzll(quote), marks->separator)) {
                may_open |= quote;
            } else {
                counted ^= quote;
                inside ^= -quote;
            }
        }
        in_quotes = -(inside >> 63);
        after_quote = counted >> 63;
        quotes[i] = inside;
    }
    marks->in_quotes = in_quotes;
    marks->after_quote = after_quote;
}

VECTORISED bool marks_next(Marks *marks) {
    if (marks->next >= marks->end)
        return false;
    const char *start = marks->start = marks->next;
    size_t bytes = MIN((size_t)(marks->end - start), (size_t)MARKED_BLOCKS * BLOCK_BYTES);
    size_t count = marks->count = (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
    marks->next += bytes;
    Masks masks;
    find(start, count, (char[]){'\n', '\r', '"', marks->separator}, masks);
    bool spaces = marks->separator == ' ';
    if (spaces) {
        Masks tabs;
        find(start, count, "\t\t\t\t", tabs);
        for (size_t i = 0; i < count; i++)
            masks[SEPARATORS][i] |= tabs[SEPARATORS][i];
    }
    masks[FEEDS][count] = start[count * BLOCK_BYTES] == '\n';
    uint64_t within = UINT64_MAX >> (count * BLOCK_BYTES - bytes);
    masks[QUOTES][count - 1] &= within;

    uint64_t breaks[1 + MARKED_BLOCKS];
    uint64_t field_starts[MARKED_BLOCKS];
    breaks[0] = marks->after_break << 63;
    for (size_t i = 0; i < count; i++)
        breaks[1 + i] = masks[FEEDS][i] | masks[RETURNS][i] | masks[SEPARATORS][i];
    for (size_t i = 0; i < count; i++)
        field_starts[i] = breaks[1 + i] << 1 | breaks[i] >> 63;
    marks->after_break = breaks[count] >> 63;
    find_quoted(marks, masks[QUOTES], field_starts);
    masks[QUOTES][count - 1] |= ~within;
    for (size_t i = 0; i < count; i++) {
        uint64_t outside = ~masks[QUOTES][i];
        uint64_t padding = masks[SEPARATORS][i] & field_starts[i] & -(uint64_t)spaces;
        uint64_t before_feeds = masks[FEEDS][i] >> 1 | masks[FEEDS][i + 1] << 63;
        marks->field_ends[i] = breaks[1 + i] & ~padding & outside;
        marks->row_ends[i] = (masks[FEEDS][i] | (masks[RETURNS][i] & ~before_feeds)) & outside;
    }
    return true;
}
