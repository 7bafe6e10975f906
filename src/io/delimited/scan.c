/* Each kind of byte in a block becomes a mask of 64 bits, and a running parity of the quotes marks what is
 * inside them, as in simdjson (Langdale and Lemire 2019). */
#include "io/delimited/scan.h"

#include "base/simd.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = 64, READ_AHEAD = 2048 };

#define INLINED static inline __attribute__((always_inline))

typedef signed char Bytes __attribute__((vector_size(16)));

/* One bit from each byte of a comparison. */
INLINED uint64_t bits_of(Bytes matches) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    for (int i = 0; i < 2; i++)
        halves[i] = (GUINT64_FROM_LE(halves[i]) & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

INLINED uint64_t find(const char *block, char byte) {
    uint64_t mask = 0;
    for (size_t at = 0; at < BLOCK; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        mask |= bits_of((Bytes)(bytes == (signed char)byte)) << at;
    }
    return mask;
}

INLINED uint64_t running_parity(uint64_t bits) {
    for (int shift = 1; shift < BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* What one block hands to the next. */
typedef struct {
    char separator;
    uint64_t in_quotes;   /* every bit, or none */
    uint64_t after_break; /* 1 if the last byte was a separator or a line end */
    uint64_t after_quote; /* 1 if it was a quote that counts */
} Scanner;

typedef struct {
    uint64_t field_ends, row_ends;
} Marks;

/* Whether there are only spaces between the start of its field and a quote. */
static bool opens_field(const char *quote, char separator) {
    for (size_t space; quote[-1] != separator && (space = space_before(quote - 2, quote));)
        quote -= space;
    return quote[-1] == separator || quote[-1] == '\n' || quote[-1] == '\r';
}

/* The bytes in quotes. A quote counts if it opens a field, closes one, or follows one that closed. */
INLINED uint64_t find_quoted(Scanner *scanner, const char *block, uint64_t quotes, uint64_t field_starts) {
    for (;;) {
        uint64_t inside = running_parity(quotes) ^ scanner->in_quotes;
        uint64_t doubtful = quotes & inside & ~(field_starts | quotes << 1 | scanner->after_quote);
        if (!doubtful) {
            scanner->in_quotes = -(inside >> 63);
            scanner->after_quote = quotes >> 63;
            return inside;
        }
        if (opens_field(block + __builtin_ctzll(doubtful), scanner->separator))
            field_starts |= doubtful & -doubtful;
        else
            quotes ^= doubtful & -doubtful;
    }
}

/* CR LF ends two fields, of which the second is empty, and one row. */
INLINED Marks mark_block(Scanner *scanner, const char *block, const char *end) {
    uint64_t within = end - block >= BLOCK ? UINT64_MAX : (UINT64_C(1) << (end - block)) - 1;
    __builtin_prefetch(block + READ_AHEAD);
    uint64_t feeds = find(block, '\n');
    uint64_t returns = find(block, '\r');
    uint64_t separators =
        find(block, scanner->separator) | (scanner->separator == ' ' ? find(block, '\t') : 0);
    uint64_t breaks = feeds | returns | separators;
    uint64_t field_starts = breaks << 1 | scanner->after_break;
    scanner->after_break = breaks >> 63;
    if (scanner->separator == ' ')
        separators &= ~field_starts;
    uint64_t outside = within & ~find_quoted(scanner, block, find(block, '"') & within, field_starts);
    uint64_t before_feeds = feeds >> 1 | (uint64_t)(block[BLOCK] == '\n') << 63;
    return (Marks){(feeds | returns | separators) & outside, (feeds | (returns & ~before_feeds)) & outside};
}

VECTORISED RowCount scan_count_rows(const char *start, const char *end, char separator, bool in_quotes) {
    Scanner scanner = {separator, -(uint64_t)in_quotes, 1, 0};
    RowCount count = {0};
    for (const char *block = start; block < end; block += BLOCK) {
        uint64_t row_ends = mark_block(&scanner, block, end).row_ends;
        count.rows += (size_t)__builtin_popcountll(row_ends);
        const char *after = block + BLOCK - __builtin_clzll(row_ends | 1);
        count.rows_end = row_ends ? after : count.rows_end;
    }
    count.in_quotes = scanner.in_quotes;
    return count;
}

INLINED uint32_t lowest_bit(uint64_t bits) {
    return bits ? (uint32_t)__builtin_ctzll(bits) : BLOCK;
}

/* Fills in the bounds, and where each row starts among them. Returns how many bounds follow the first. Both
 * lists are written past their ends, as that is cheaper than a branch for each bit. */
VECTORISED static uint32_t list_bounds(const Fields *fields, const char *end, char separator) {
    enum { AT_ONCE = 12 };
    Scanner scanner = {separator, 0, 1, 0};
    const char *base = fields->base;
    uint32_t *bounds = fields->bounds;
    FieldRow *next_row = fields->rows + 1;
    uint32_t count = 0;
    for (const char *block = base; block < end; block += BLOCK) {
        Marks marks = mark_block(&scanner, block, end);
        do {
            uint64_t so_far = marks.row_ends ^ (marks.row_ends - 1);
            next_row->first = count + (uint32_t)__builtin_popcountll(marks.field_ends & so_far);
            next_row += marks.row_ends != 0;
        } while ((marks.row_ends &= marks.row_ends - 1));
        uint32_t *next = bounds + count + 1;
        uint32_t offset = (uint32_t)(block - base) + 1;
        count += (uint32_t)__builtin_popcountll(marks.field_ends);
        do {
            for (int i = 0; i < AT_ONCE; i++, marks.field_ends &= marks.field_ends - 1)
                *next++ = offset + lowest_bit(marks.field_ends);
        } while (marks.field_ends);
    }
    return count;
}

static bool make_room(Context *ctx, Fields *fields, size_t bytes, size_t rows) {
    if (bytes + BLOCK > fields->bounds_room) {
        mem_free(fields->bounds);
        fields->bounds = mem_new(ctx, uint32_t, fields->bounds_room = bytes + bytes / 8 + BLOCK);
    }
    if (rows + 2 > fields->rows_room) {
        mem_free(fields->rows);
        fields->rows = mem_new(ctx, FieldRow, fields->rows_room = rows + rows / 8 + 2);
    }
    return fields->bounds && fields->rows;
}

bool scan_fields(Context *ctx, Fields *fields, const char *start, const char *end, char separator,
                 size_t rows) {
    if (end - start > LONGEST_RANGE)
        return refuse(
            ctx, "a row is over 1 GB long; check that the file is a table, and that its quotes are closed");
    if (!make_room(ctx, fields, (size_t)(end - start), rows))
        return false;
    fields->base = start;
    fields->bounds[0] = fields->rows[0].first = 0;
    uint32_t count = list_bounds(fields, end, separator);
    if (start + fields->bounds[fields->rows[rows].first] < end) {
        fields->bounds[++count] = (uint32_t)(end - start);
        fields->rows[++rows].first = count;
    }
    for (FieldRow *row = fields->rows; row < fields->rows + rows; row++) {
        row->count = row[1].first - row->first;
        const char *after = fields_start(fields, *row, row->count);
        row->count -= row->count > 1 && after[-2] == '\r';
        if (separator == ' ' && row->count > 1) {
            const char *last = fields_start(fields, *row, row->count - 1);
            row->count -= cell_bare(last, fields_start(fields, *row, row->count) - 1).length == 0;
        }
    }
    fields->row_count = rows;
    return true;
}

void fields_clear(Fields *fields) {
    mem_free(fields->bounds);
    mem_free(fields->rows);
}

bool fields_filled_from(const Fields *fields, FieldRow row, size_t column) {
    while (column < row.count && cell_is_empty(fields_cell(fields, row, column)))
        column++;
    return column < row.count;
}

void fields_drop_blank_rows(Fields *fields) {
    size_t kept = 0;
    for (size_t i = 0; i < fields->row_count; i++) {
        FieldRow row = fields->rows[i];
        fields->rows[kept] = row;
        const char *start = fields_start(fields, row, 0);
        bool plainly_filled = (signed char)*start > '"' && fields_start(fields, row, 1) - start > 1;
        kept += plainly_filled || fields_filled_from(fields, row, 0) ||
                (row.count == 1 && fields_cell(fields, row, 0).kind == CELL_QUOTED);
    }
    fields->row_count = kept;
}
