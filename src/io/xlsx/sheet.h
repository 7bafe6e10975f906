/* The cells of one sheet. */
#pragma once

#include "io/cells/cell.h"
#include "io/xlsx/workbook.h"

enum { MOST_SHEET_COLUMNS = 16384 };

typedef struct {
    uint32_t row; /* among those that are neither skipped nor blank */
    uint32_t column;
    Cell cell;
} PlacedCell;

typedef struct {
    PlacedCell *cells; /* those that are not empty, row by row */
    size_t count, rows;
    size_t times_dropped; /* dates that had a time of day */
    size_t uncomputed;    /* formulas with no stored value */
} Sheet;

/* The cells' texts live in the reading's arena. */
bool sheet_read(const Package *package, const Workbook *workbook, Sheet *sheet);

static inline void sheet_clear(Sheet *sheet) {
    mem_free(sheet->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)
