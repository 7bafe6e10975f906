#include "io/xlsx/xlsx.h"

#include "io/cells/header.h"
#include "io/xlsx/sheet.h"

/* Renumbers the columns that have cells from 0, and returns how many there are. */
static size_t close_up_columns(Sheet *sheet) {
    g_autofree uint32_t *places = g_new0(uint32_t, MOST_SHEET_COLUMNS);
    for (size_t i = 0; i < sheet->count; i++)
        places[sheet->cells[i].column] = 1;
    uint32_t width = 0;
    for (size_t column = 0; column < MOST_SHEET_COLUMNS; column++)
        if (places[column])
            places[column] = width++;
    for (size_t i = 0; i < sheet->count; i++)
        sheet->cells[i].column = places[sheet->cells[i].column];
    return width;
}

/* Names the drafts, and returns the first row of data; SIZE_MAX, with an error, if there is no telling. */
static size_t read_header(Reading *reading, const Sheet *sheet, Draft *drafts, size_t width) {
    if (reading->options.header == HEADER_ABSENT)
        return 0;
    size_t count = MIN(sheet->rows, HEADER_WITHIN);
    mem_auto Cell *cells = mem_new0(reading->ctx, Cell, count * width);
    if (!cells)
        return SIZE_MAX;
    for (size_t i = 0; i < sheet->count && sheet->cells[i].row < count; i++)
        cells[sheet->cells[i].row * width + sheet->cells[i].column] = sheet->cells[i].cell;
    g_autofree CellRow *rows = g_new(CellRow, count);
    for (size_t row = 0; row < count; row++)
        rows[row] = (CellRow){cells + row * width, width};
    size_t header = header_find(reading, rows, count, width);
    if (header == SIZE_MAX)
        return SIZE_MAX;
    for (size_t i = 0; i < width; i++)
        drafts[i].name = cells[header * width + i];
    return header + 1;
}

static bool fill_drafts(Context *ctx, const Sheet *sheet, size_t first_row, Draft *drafts, size_t width) {
    for (size_t i = 0; i < sheet->count; i++)
        drafts[sheet->cells[i].column].cell_count++;
    for (Draft *draft = drafts; draft < drafts + width; draft++) {
        if (!(draft->cells = mem_new(ctx, Cell, draft->cell_count)) ||
            !(draft->column = column_filled(ctx, value_text(NULL), sheet->rows - first_row)))
            return false;
        draft->cell_count = 0;
    }
    for (const PlacedCell *placed = sheet->cells; placed < sheet->cells + sheet->count; placed++) {
        Draft *draft = &drafts[placed->column];
        if (placed->row < first_row)
            continue;
        draft->column->codes[placed->row - first_row] = (int32_t)draft->cell_count;
        draft->cells[draft->cell_count++] = placed->cell;
    }
    return true;
}

static Table *make_table(Reading *reading, Sheet *sheet) {
    Context *ctx = reading->ctx;
    size_t width = close_up_columns(sheet);
    Draft *drafts = drafts_new(reading, width);
    size_t first_row = drafts ? read_header(reading, sheet, drafts, width) : SIZE_MAX;
    if (first_row == SIZE_MAX || !fill_drafts(ctx, sheet, first_row, drafts, width))
        return NULL;
    char mark = reading->options.decimal;
    MarkTally tally = {0};
    if (!mark &&
        !(drafts_tally_marks(ctx, drafts, width, &tally) && (mark = mark_tally_verdict(reading, &tally))))
        return NULL;
    Missing missing = missing_of(reading);
    return drafts_settle(ctx, drafts, width, &missing, mark)
               ? header_make_table(reading, drafts, width, sheet->rows - first_row)
               : NULL;
}

Table *xlsx_read(Reading *reading, int descriptor, size_t size) {
    Package package = {reading, descriptor, size};
    Workbook workbook;
    g_auto(Sheet) sheet = {0};
    if (!workbook_open(&package, &workbook) || !sheet_read(&package, &workbook, &sheet))
        return NULL;
    if (sheet.count == 0)
        return refuse_null(reading->ctx, "the sheet `%s` of %s is empty%s", workbook.sheet_name,
                           reading->name,
                           reading->options.skip ? " below the rows that are skipped; lower skip="
                                                 : "; choose another with sheet=");
    if (sheet.times_dropped)
        reading_note(reading, "The time of day was dropped from %zu date%s.", sheet.times_dropped,
                     text_plural(sheet.times_dropped));
    if (sheet.uncomputed)
        reading_note(reading,
                     "%zu formula%s had no stored value, and became missing; a spreadsheet stores the values "
                     "when it saves the file.",
                     sheet.uncomputed, text_plural(sheet.uncomputed));
    return make_table(reading, &sheet);
}
