/* What a sheet's cells depend on: its part, the date formats, and the calendar. */
#pragma once

#include "io/xlsx/package.h"

typedef struct {
    bool date;
    bool literal; /* typed after an apostrophe */
} CellStyle;

typedef struct {
    const char *sheet_name, *sheet_part;
    const char *strings_part; /* NULL if no texts are shared */
    bool from_1904;
    CellStyle *styles;
    size_t style_count;
} Workbook;

/* Finds the sheet that the options ask for. */
bool workbook_open(const Package *package, Workbook *workbook);
