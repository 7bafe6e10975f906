/* Finding the header among a file's first rows, and making a table of named columns. */
#pragma once

#include "io/cells/typing.h"

typedef struct {
    const Cell *cells;
    size_t count;
} CellRow;

/* The rows searched for a header. */
enum { HEADER_WITHIN = 1000 };

/* Which of a file's first rows (none of them blank) is the header; those above it are titles. Only the first
 * `width` cells of the rows show which columns are in use. SIZE_MAX, with an error, if it looks like data. */
size_t header_find(Reading *reading, const CellRow *rows, size_t count, size_t width);

/* Names the settled drafts, drops those with neither name nor value, and remarks on what was found. */
Table *header_make_table(Reading *reading, const Draft *drafts, size_t count, size_t rows);
