/* A result's numbers as text for a reader, the same for every printed format. */
#pragma once

#include "result/result.h"

typedef struct {
    const char *heading;
    const char **cells; /* "" for a blank */
    bool numeric;
    bool key;        /* one of the first `key_count` */
    bool flush;      /* its numbers are not aligned on the point */
    size_t decimals; /* the most that a cell with no exponent has, counting the point */
} CellColumn;

typedef struct {
    CellColumn *columns;
    size_t column_count;
    size_t
        key_count; /* the first columns name the rows; an outer one is blank where it repeats the row above */
    size_t rows;   /* the table's first, up to the number asked for */
    const bool *ruled;   /* for each row, whether a rule goes above it */
    const char *spanner; /* if not NULL, it stands over `spanned` columns after the keys */
    size_t spanned;
} Cells;

/* Row numbers and labels of data come first. All lives in the arena, or in the table. Past the keys and
 * `most_columns` more, columns have their headings and blank cells. */
Cells cells_of_corner(Arena *arena, const Table *table, TableStyle style, int digits, size_t most_rows,
                      size_t most_columns);

static inline Cells cells_of_table(Arena *arena, const Table *table, TableStyle style, int digits,
                                   size_t most_rows) {
    return cells_of_corner(arena, table, style, digits, most_rows, SIZE_MAX);
}

/* Numbers are aligned on the point, but NA, Inf and those with an exponent are set flush right. */
static inline bool cell_is_aligned(const CellColumn *column, const char *cell) {
    return column->numeric && !column->flush && strpbrk(cell, "0123456789") && !strchr(cell, 'e');
}

/* Of an aligned cell: its length before the point. */
static inline size_t cell_whole_length(const char *cell) {
    return strcspn(cell, ".");
}

/* The text of a BLOCK_VALUES. */
const char *cells_fill_values(Arena *arena, const Result *result, const char *pattern, int digits);
