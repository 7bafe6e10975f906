#include "io/delimited/scan.h"

#include "base/simd.h"
#include "io/delimited/marks.h"

VECTORISED RowCount scan_count_rows(const char *start, const char *end, char separator, bool in_quotes) {
    RowCount count = {0};
    Marks marks = marks_start(start, end, separator, in_quotes);
    while (marks_next(&marks)) {
        for (size_t i = 0; i < marks.count; i++)
            count.rows += (size_t)__builtin_popcountll(marks.row_ends[i]);
        size_t last = marks.count - 1;
        while (last > 0 && !marks.row_ends[last])
            last--;
        if (marks.row_ends[last])
            count.rows_end = marks.start + (last + 1) * BLOCK_BYTES - __builtin_clzll(marks.row_ends[last]);
    }
    count.in_quotes = marks.in_quotes;
    return count;
}

/* Fills in the bounds, and where each row starts among them. Returns how many bounds follow the first. Both
 * lists are written past their ends, as that is cheaper than a branch for each bit. */
VECTORISED static uint32_t list_bounds(const Fields *fields, const char *end, char separator) {
    enum { AT_ONCE = 10 };
    uint32_t *bounds = fields->bounds;
    FieldRow *next_row = fields->rows + 1;
    uint32_t count = 0;
    uint32_t offset = 1;
    for (Marks marks = marks_start(fields->base, end, separator, false); marks_next(&marks);)
        for (size_t block = 0; block < marks.count; block++, offset += BLOCK_BYTES) {
            uint64_t field_ends = marks.field_ends[block];
            uint64_t row_ends = marks.row_ends[block];
            do {
                next_row->first =
                    count + (uint32_t)__builtin_popcountll(field_ends & (row_ends ^ (row_ends - 1)));
                next_row += row_ends != 0;
            } while ((row_ends &= row_ends - 1));
            uint32_t *next = bounds + count + 1;
            count += (uint32_t)__builtin_popcountll(field_ends);
            do {
                for (int i = 0; i < AT_ONCE; i++, field_ends &= field_ends - 1)
                    *next++ = offset + (uint32_t)__builtin_ctzll(field_ends | UINT64_C(1) << 63);
            } while (field_ends);
        }
    return count;
}

static bool make_room(Context *ctx, Fields *fields, size_t bytes, size_t rows) {
    if (bytes + BLOCK_BYTES > fields->bounds_room) {
        mem_free(fields->bounds);
        fields->bounds = mem_new(ctx, uint32_t, fields->bounds_room = bytes + bytes / 8 + BLOCK_BYTES);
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
