/* Rows grouped by which of their values are missing. */
#pragma once

#include "base/arena.h"
#include "base/parallel.h"
#include "numeric/comoments.h"

typedef struct {
    const uint32_t *rows; /* rising */
    size_t count;
    const uint32_t *gaps; /* the columns that they lack, rising */
    size_t gap_count;
} Pattern;

/* The complete rows, if there are any, come first. */
typedef struct {
    Pattern *each;
    size_t count, most_gaps;
} Patterns;

bool patterns_find(Context *ctx, Arena *arena, Variables x, Patterns *patterns);

static inline size_t patterns_complete_rows(Patterns patterns) {
    return patterns.count > 0 && patterns.each[0].gap_count == 0 ? patterns.each[0].count : 0;
}

/* The patterns of one stripe among `stripes`. */
static inline Range patterns_share(Patterns patterns, size_t stripe, size_t stripes) {
    return (Range){patterns.count * stripe / stripes, patterns.count * (stripe + 1) / stripes};
}
