#include "io/cells/numeral.h"

#include "base/simd.h"
#include "numeric/wide.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 19, /* that 64 bits hold */
    MOST_WHOLE_DIGITS = 15,
    MOST_EXACT_POWER = 22, /* of ten, in a double */
    DECIDING_DIGITS = 800, /* no midpoint between two doubles has more */
};

#define INLINED static inline __attribute__((always_inline))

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

/* NaN where only strtod can tell. An exact integer and an exact power round correctly (Clinger 1990). */
static double scale(uint64_t digits, int64_t exponent) {
    if (llabs(exponent) > MOST_EXACT_POWER)
        return NAN;
    double power = power_of_ten((uint64_t)llabs(exponent));
    if (digits < UINT64_C(1) << 53)
        return exponent > 0 ? (double)digits * power : (double)digits / power;
    uint64_t high = digits / 100000000;
    return exponent > 0 ? NAN : long_quotient((double)high, (double)(digits % 100000000), power);
}

/* The digits in a text, whatever is between them, times a power of ten. */
static double scale_slowly(const char *at, const char *end, int64_t exponent) {
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    for (; at < end; at++) {
        if (!g_ascii_isdigit(*at) || (*at == '0' && length == 1))
            continue;
        if (length < DECIDING_DIGITS) {
            text[length++] = *at;
        } else {
            exponent++;
            text[length - 1] = (char)(*at == '0' ? text[length - 1] : '1');
        }
    }
    g_snprintf(text + length, sizeof text - length, "e%" G_GINT64_FORMAT, exponent);
    return strtod(text, NULL);
}

typedef struct {
    const char *at, *end;
    uint64_t digits;    /* wraps round past MOST_DIGITS */
    size_t significant; /* digits from the first that is not 0 */
} Cursor;

INLINED bool take(Cursor *cursor, const char *word) {
    size_t length = strlen(word);
    bool there = (size_t)(cursor->end - cursor->at) >= length && memcmp(cursor->at, word, length) == 0;
    cursor->at += there ? length : 0;
    return there;
}

INLINED bool take_character(Cursor *cursor, char character) {
    bool there = cursor->at < cursor->end && *cursor->at == character;
    cursor->at += there;
    return there;
}

/* Steps over any sign; true for a minus. */
INLINED bool take_sign(Cursor *cursor) {
    return take_character(cursor, '-') || (!take_character(cursor, '+') && take(cursor, "−"));
}

INLINED size_t take_digits(Cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->significant == 0 && cursor->at < cursor->end && *cursor->at == '0')
        cursor->at++;
    const char *first = cursor->at;
    for (; cursor->at < cursor->end && (unsigned)(*cursor->at - '0') < 10; cursor->at++)
        cursor->digits = 10 * cursor->digits + (uint64_t)(*cursor->at - '0');
    cursor->significant += (size_t)(cursor->at - first);
    return (size_t)(cursor->at - start);
}

INLINED bool take_exponent(Cursor *cursor, int64_t *exponent) {
    Cursor rest = {cursor->at, cursor->end};
    if (!take_character(&rest, 'e') && !take_character(&rest, 'E'))
        return false;
    bool negative = take_sign(&rest);
    if (take_digits(&rest) == 0)
        return false;
    int64_t size = rest.significant > 12 ? INT64_C(1) << 40 : (int64_t)rest.digits;
    *exponent += negative ? -size : size;
    cursor->at = rest.at;
    return true;
}

Numeral numeral_read(Cell cell, char mark) {
    static const Numeral none = {NUMERAL_NONE, NAN};
    if (cell.length == 0)
        return cell.kind == CELL_NUMBER ? (Numeral){NUMERAL_PLAIN, cell.number} : none;
    cell = cell_bare(cell.text, cell.text + cell.length);
    NumeralKind kind = cell.length && cell.text[cell.length - 1] == '%' ? NUMERAL_PERCENT : NUMERAL_PLAIN;
    if (kind == NUMERAL_PERCENT)
        cell = cell_bare(cell.text, cell.text + cell.length - 1);
    Cursor cursor = {cell.text, cell.text + cell.length};
    double sign = take_sign(&cursor) ? -1 : 1;
    if (take(&cursor, "Inf") || take(&cursor, "inf"))
        return cursor.at == cursor.end ? (Numeral){kind, sign * INFINITY} : none;

    const char *start = cursor.at;
    size_t whole = take_digits(&cursor);
    bool may_group = whole >= 1 && whole <= 3 && *start != '0';
    for (; may_group && take_character(&cursor, mark == '.' ? ',' : '.'); whole += 3) {
        if (take_digits(&cursor) != 3)
            return none;
        kind = kind == NUMERAL_PLAIN ? NUMERAL_GROUPED : kind;
    }
    bool marked = take_character(&cursor, mark);
    size_t decimals = marked ? take_digits(&cursor) : 0;
    const char *end = cursor.at;
    int64_t exponent = -(int64_t)decimals;
    bool scaled = take_exponent(&cursor, &exponent);
    if (whole + decimals == 0 || cursor.at != cursor.end)
        return none;

    double value = cursor.significant <= MOST_DIGITS ? scale(cursor.digits, exponent) : NAN;
    if (isnan(value))
        value = scale_slowly(start, end, exponent);
    bool would_lose = !marked && !scaled && (whole > MOST_WHOLE_DIGITS || (whole > 1 && *start == '0'));
    return (Numeral){isinf(value) || (would_lose && kind != NUMERAL_PERCENT) ? NUMERAL_IDENTIFIER : kind,
                     sign * value};
}

Numeral numeral_read_either(Cell cell) {
    Numeral numeral = numeral_read(cell, '.');
    return numeral.kind == NUMERAL_NONE ? numeral_read(cell, ',') : numeral;
}

/* Eight characters to a word, the last in the top byte; word 0 ends where the text does. */
typedef struct {
    uint64_t words[NUMERAL_REACH / 8][NUMERAL_BATCH];
    uint64_t lengths[NUMERAL_BATCH];
    uint64_t openings[NUMERAL_BATCH]; /* the first two characters, the first in the low byte */
} Batch;

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Eight digits, one to a byte, are added up in pairs, fours and eights. */
INLINED uint64_t eight_digits(uint64_t bytes) {
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
    return (bytes * 10000 + (bytes >> 32)) & 0xffffffffU;
}

/* Exact below 2^52. Few vector units can convert 64-bit integers. */
INLINED double small_to_double(uint64_t whole) {
    return double_of(whole | bits_of(0x1p52)) - 0x1p52;
}

/* These give every bit or none. Compilers turn such arithmetic into vector code more surely than a branch. */
INLINED uint64_t if_below(uint64_t small, uint64_t limit) {
    return -((small - limit) >> 63);
}

INLINED uint64_t if_any(uint64_t bits) {
    return -((bits | -bits) >> 63);
}

INLINED double read_lane(const Batch *batch, size_t lane, int words, char mark) {
    uint64_t opening = batch->openings[lane];
    uint64_t negative = if_below((opening & 0xff) ^ '-', 1);
    uint64_t leading_zero = if_below((((opening >> 8 & negative) | (opening & ~negative)) & 0xff) ^ '0', 1);
    uint64_t length = batch->lengths[lane] + negative;
    uint64_t digits[NUMERAL_REACH / 8 + 1] = {0};
#pragma GCC unroll 3
    for (int k = 0; k < words; k++) {
        uint64_t reach = 8 * ((uint64_t)k + 1);
        uint64_t before = 8 * (reach - length) & if_below(length, reach) & 63;
        digits[k] =
            (batch->words[k][lane] ^ EACH_BYTE('0')) >> before << before & if_below(reach - 8, length);
    }
    /* The digits before the mark move up one place, over it. */
    uint64_t faults = 0;
    uint64_t marked = 0;
    uint64_t after_mark = 0;
#pragma GCC unroll 3
    for (int k = 0; k < words; k++) {
        uint64_t others = (((digits[k] + EACH_BYTE(0x76)) | digits[k]) & EACH_BYTE(0x80)) >> 7;
        uint64_t other_bytes = (others << 8) - others;
        faults |= ((digits[k] ^ EACH_BYTE(mark ^ '0')) & other_bytes) | (others & ((others - 1) | marked));
        uint64_t moving = marked | (((others << 8) - 1) & if_any(others));
        marked |= if_any(others);
        digits[k] = eight_digits((digits[k] & ~moving) | ((digits[k] << 8 | digits[k + 1] >> 56) & moving));
        after_mark += ~moving & EACH_BYTE(1);
    }
    after_mark += after_mark >> 32;
    after_mark += after_mark >> 16;
    uint64_t decimals = (after_mark + (after_mark >> 8)) & marked & (words > 2 ? 31 : 15);
    faults |= ~marked & (if_below(MOST_WHOLE_DIGITS, length) | (if_below(1, length) & leading_zero));
    faults |= if_below(length + marked, 1);
    double high = small_to_double(digits[2]) * 1e8 + small_to_double(digits[1]);
    double low = small_to_double(digits[0]);
    double power = power_of_ten(decimals);
    if (words > 2)
        faults |=
            if_below(NUMERAL_REACH, length) | if_below(999, digits[2]) | if_below(MOST_EXACT_POWER, decimals);
    double size = words > 2 ? long_quotient(high, low, power) : (high * 1e8 + low) / power;
    return double_of(bits_of(size) | negative << 63 | (bits_of(NAN) & if_any(faults)));
}

INLINED bool read_lanes(const char *base, const uint32_t *starts, const uint32_t *ends, size_t count,
                        int words, char mark, double *restrict values) {
    Batch batch;
    for (size_t i = 0; i < count; i++) {
        uint16_t opening;
        memcpy(&opening, base + starts[i], sizeof opening);
        batch.openings[i] = GUINT16_FROM_LE(opening);
        for (int k = 0; k < words; k++) {
            uint64_t word;
            memcpy(&word, base + ends[i] - 8 * (k + 1), sizeof word);
            batch.words[k][i] = GUINT64_FROM_LE(word);
        }
    }
    for (size_t i = 0; i < count; i++)
        batch.lengths[i] = ends[i] - starts[i];
    for (size_t i = 0; i < count; i++)
        values[i] = read_lane(&batch, i, words, mark);
    size_t gaps = 0;
    for (size_t i = 0; i < count; i++)
        gaps += values[i] != values[i];
    return gaps;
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

void mark_tally_add(MarkTally *tally, Cell cell) {
    if (cell.length == 0)
        return;
    bool point = numeral_has_value(numeral_read(cell, '.'));
    bool comma = numeral_has_value(numeral_read(cell, ','));
    tally->point += point && !comma;
    tally->comma += comma && !point;
    if (point && comma && tally->unclear.length == 0 && memchr(cell.text, ',', cell.length))
        tally->unclear = cell;
}

char mark_tally_verdict(Reading *reading, const MarkTally *tally) {
    if (tally->comma > tally->point) {
        reading_guess(reading, "decimal commas");
        return ',';
    }
    if (tally->point > tally->comma || tally->unclear.length == 0)
        return '.';
    refuse(reading->ctx,
           "the comma in `%s` may mark decimals or thousands, and nothing else in %s shows which; add "
           "decimal=\",\" or decimal=\".\"",
           cell_text(reading->arena, tally->unclear), reading->name);
    return 0;
}
