/* Counting rows, and splitting them into fields. Every range starts a line of a Text. */
#pragma once

#include "io/cells/cell.h"

/* For a file of one column. */
enum { NO_SEPARATOR = '\n' };

typedef struct {
    size_t rows;          /* that end in the range */
    const char *rows_end; /* just after the last of them; NULL if there is none */
    bool in_quotes;       /* at the end of the range */
} RowCount;

RowCount scan_count_rows(const char *start, const char *end, char separator, bool in_quotes);

typedef struct {
    uint32_t first; /* its place in the bounds */
    uint32_t count;
} FieldRow;

/* Rows split into fields. One is used for range after range. */
typedef struct {
    const char *base;
    uint32_t *bounds; /* field i runs from bounds[i] to just before the separator at bounds[i + 1] - 1 */
    FieldRow *rows;
    size_t row_count;
    size_t bounds_room, rows_room;
} Fields;

/* Offsets have 32 bits. */
enum { LONGEST_RANGE = 1 << 30 };

/* Splits a range that holds `rows` row ends. A last row whose quote is still open is split too. */
bool scan_fields(Context *ctx, Fields *fields, const char *start, const char *end, char separator,
                 size_t rows);

void fields_clear(Fields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fields, fields_clear)

static inline const char *fields_start(const Fields *fields, FieldRow row, size_t column) {
    return fields->base + fields->bounds[row.first + column];
}

static inline Cell fields_cell(const Fields *fields, FieldRow row, size_t column) {
    return cell_of_field(fields_start(fields, row, column), fields_start(fields, row, column + 1) - 1);
}

/* Whether any field from `column` on has something in it. */
bool fields_filled_from(const Fields *fields, FieldRow row, size_t column);

/* Takes out the rows with nothing in them. A lone `""` is a missing value, and stays. */
void fields_drop_blank_rows(Fields *fields);
