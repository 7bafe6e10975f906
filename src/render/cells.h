/* A result's numbers as text for a reader, the same for every printed format. */
#pragma once

#include "result/result.h"

typedef struct {
    const char *heading;
    const char **cells; /* "" for a blank */
    bool numeric;
    bool key; /* names the rows; where it repeats the row above, in an outer key, its cell is blank */
} CellColumn;

typedef struct {
    CellColumn *columns;
    size_t column_count;
    size_t rows; /* the table's first, up to the number asked for */
} Cells;

/* Row numbers and labels of data come first. All lives in the arena, or in the table. */
Cells cells_of_table(Arena *arena, const Table *table, TableStyle style, int digits, size_t most_rows);

/* The text of a BLOCK_VALUES. */
const char *cells_fill_values(Arena *arena, const Result *result, const char *pattern, int digits);
