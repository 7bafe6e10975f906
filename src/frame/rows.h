/* A list of row positions. Wherever one is optional, NULL means every row, in order. */
#pragma once

#include "base/memory.h"

typedef uint32_t Row;

/* In a list of positions: a row of missing values. */
#define NO_ROW UINT32_MAX
#define MOST_ROWS ((size_t)INT32_MAX)

typedef struct {
    RefCount refs;
    size_t count; /* may be lowered by its maker */
    Row at[];
} Rows;

/* With positions to be filled in. Refuses more than MOST_ROWS. */
Rows *rows_new(Context *ctx, size_t count);
Rows *rows_ref(const Rows *rows);
void rows_unref(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_unref)

/* False, with an error, for a count past MOST_ROWS. */
bool rows_allowed(Context *ctx, double count);

static inline Row rows_at(const Rows *rows, size_t index) {
    return rows ? rows->at[index] : (Row)index;
}

/* The rows that `inner` picks from those of `outer` (which may be NULL). */
Rows *rows_within(Context *ctx, const Rows *outer, const Rows *inner);

/* The positions at which `condition` is neither zero nor missing. */
Rows *rows_where(Context *ctx, const double *condition, size_t count);
