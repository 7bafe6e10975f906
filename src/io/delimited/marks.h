/* Where fields and rows end, as one bit for each byte. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK_BYTES = 64, MARKED_BLOCKS = 32 };

/* Start it at the beginning of a line of a Text. CR LF ends two fields, the second empty, and one row. */
typedef struct {
    const char *next, *end;
    char separator;
    uint64_t in_quotes;   /* every bit, or none */
    uint64_t after_break; /* 1 if the last byte was a separator or a line end */
    uint64_t after_quote; /* 1 if it was a quote that counts */
    const char *start;    /* of the blocks just marked */
    size_t count;
    uint64_t field_ends[MARKED_BLOCKS], row_ends[MARKED_BLOCKS];
} Marks;

static inline Marks marks_start(const char *start, const char *end, char separator, bool in_quotes) {
    return (Marks){start, end, separator, -(uint64_t)in_quotes, 1};
}

/* Marks the next blocks; false when there are no more. */
bool marks_next(Marks *marks);
