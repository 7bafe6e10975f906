/* An Excel workbook of one sheet (ECMA-376). Numbers keep all their digits, and text is never a formula. */
#include "base/date.h"
#include "io/write_rows.h"
#include "io/write_table.h"

#include <archive.h>
#include <archive_entry.h>

enum { MOST_SHEET_ROWS = 1048575, MOST_SHEET_COLUMNS = 16384, MOST_CELL_CHARACTERS = 32767, CELL_ROOM = 72 };
/* Excel counts a 29 February 1900 that never was, so its serial numbers are only true from the day after. */
enum { SERIAL_1970 = 25569, FIRST_TRUE_SERIAL = 61 };

#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN "xmlns=\"" SCHEMAS "spreadsheetml/2006/main\""
#define RELATIONSHIPS SCHEMAS "officeDocument/2006/relationships"
#define LINKS(links)                                                                                         \
    PROLOGUE "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">" links "</Relationships>"
#define LINK(type, target)                                                                                   \
    "<Relationship Id=\"" type "\" Type=\"" RELATIONSHIPS "/" type "\" Target=\"" target "\"/>"
#define CONTENT(part, type)                                                                                  \
    "<Override PartName=\"/xl/" part                                                                         \
    "\" ContentType=\"application/vnd.openxmlformats-officedocument.spreadsheetml." type "+xml\"/>"
#define FORMAT(attributes) "<xf fillId=\"0\" borderId=\"0\" xfId=\"0\" " attributes "/>"

/* Places in the list of cell formats below. */
#define DATE_STYLE " s=\"1\""
#define LITERAL_STYLE " s=\"2\""
#define HEADER_STYLE " s=\"3\""

/* clang-format off */
static const struct {
    const char *name, *text;
} fixed_parts[] = {
    {"[Content_Types].xml",
     PROLOGUE "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
     "<Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
     "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
     CONTENT("workbook.xml", "sheet.main")
     CONTENT("worksheets/sheet1.xml", "worksheet")
     CONTENT("styles.xml", "styles")
     CONTENT("sharedStrings.xml", "sharedStrings") "</Types>"},
    {"_rels/.rels", LINKS(LINK("officeDocument", "xl/workbook.xml"))},
    {"xl/_rels/workbook.xml.rels",
     LINKS(LINK("worksheet", "worksheets/sheet1.xml")
           LINK("styles", "styles.xml")
           LINK("sharedStrings", "sharedStrings.xml"))},
    {"xl/workbook.xml",
     PROLOGUE "<workbook " MAIN " xmlns:r=\"" RELATIONSHIPS "\"><bookViews><workbookView/></bookViews>"
     "<sheets><sheet name=\"data\" sheetId=\"1\" r:id=\"worksheet\"/></sheets></workbook>"},
    {"xl/styles.xml",
     PROLOGUE "<styleSheet " MAIN ">"
     "<numFmts count=\"1\"><numFmt numFmtId=\"164\" formatCode=\"yyyy\\-mm\\-dd\"/></numFmts>"
     "<fonts count=\"2\"><font><sz val=\"11\"/><name val=\"Calibri\"/></font>"
     "<font><b/><sz val=\"11\"/><name val=\"Calibri\"/></font></fonts>"
     "<fills count=\"2\"><fill><patternFill patternType=\"none\"/></fill>"
     "<fill><patternFill patternType=\"gray125\"/></fill></fills>"
     "<borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
     "<cellStyleXfs count=\"1\"><xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/></cellStyleXfs>"
     "<cellXfs count=\"4\">"
     FORMAT("numFmtId=\"0\" fontId=\"0\"")
     FORMAT("numFmtId=\"164\" fontId=\"0\" applyNumberFormat=\"1\"")
     FORMAT("numFmtId=\"0\" fontId=\"0\" quotePrefix=\"1\"")
     FORMAT("numFmtId=\"0\" fontId=\"1\" applyFont=\"1\" quotePrefix=\"1\"") "</cellXfs>"
     "<cellStyles count=\"1\"><cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles>"
     "</styleSheet>"},
};
/* clang-format on */

typedef struct {
    char letters[4];
    size_t first_string; /* its levels' place among the shared strings, which start with the names */
    bool dates_as_text;
} SheetColumn;

typedef struct {
    Context *ctx; /* of whichever thread is writing */
    TableOutput output;
    struct archive *zip;
    SheetColumn *columns;
    bool failed; /* to write to the file */
} Workbook;

/* libarchive is never told of a failure, after which it would not release its compressor. */
static la_ssize_t store(struct archive *zip, void *data, const void *bytes, size_t length) {
    (void)zip;
    Workbook *book = data;
    book->failed = book->failed || !output_write(book->ctx, book->output.file, bytes, length);
    return (la_ssize_t)length;
}

static bool zipped(Context *ctx, const Workbook *book, bool ok) {
    const char *cause = ok ? NULL : archive_error_string(book->zip);
    return ok ? !book->failed
              : refuse(ctx, "cannot write the workbook: %s; save it as .csv",
                       cause ? cause : "it is too large");
}

static bool emit(Context *ctx, void *data, const char *text, size_t length) {
    Workbook *book = data;
    Context *outer = book->ctx;
    book->ctx = ctx;
    bool ok = archive_write_data(book->zip, text, length) == (la_ssize_t)length;
    book->ctx = outer;
    return zipped(ctx, book, ok);
}

static bool emit_text(Workbook *book, const char *text) {
    return emit(book->ctx, book, text, strlen(text));
}

static bool start_part(Workbook *book, const char *name, const char *text) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    bool ok = archive_write_header(book->zip, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return zipped(book->ctx, book, ok) && emit_text(book, text);
}

/* What XML cannot hold is spelled _xHHHH_, and so is an underscore that would be taken for that. */
static void append_string(GString *out, const char *text) {
    g_string_append(out, "<si><t xml:space=\"preserve\">");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        bool opens_escape = c == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") == 4;
        if (c == '<' || c == '>' || c == '&' || c == '\r')
            g_string_append_printf(out, "&#%u;", c);
        else if ((c < ' ' && c != '\t' && c != '\n') || c == 0xFFFE || c == 0xFFFF || opens_escape)
            g_string_append_printf(out, "_x%04X_", c);
        else
            g_string_append_unichar(out, c);
    }
    g_string_append(out, "</t></si>");
}

static bool write_strings(Workbook *book, const Levels *levels, const char *owner) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (int32_t code = 0; code < levels->count; code++) {
        const char *text = levels_text(levels, code);
        if (levels_length(levels, code) > MOST_CELL_CHARACTERS &&
            g_utf8_strlen(text, -1) > MOST_CELL_CHARACTERS)
            return refuse(book->ctx,
                          "`%s` has a text of more than the %d characters that a cell holds; save it as .csv",
                          owner, MOST_CELL_CHARACTERS);
        append_string(g_string_truncate(out, 0), text);
        if (!context_continue(book->ctx) || !emit_text(book, out->str))
            return false;
    }
    return true;
}

static bool write_shared_strings(Workbook *book) {
    const Table *table = book->output.table;
    if (!start_part(book, "xl/sharedStrings.xml", PROLOGUE "<sst " MAIN ">") ||
        !write_strings(book, table->names, "the header"))
        return false;
    for (size_t i = 0, count = table->count; i < table->count; i++) {
        const Column *column = table->columns[i];
        book->columns[i].first_string = count;
        if (column->type == TYPE_FACTOR && !write_strings(book, column->levels, table_name(table, i)))
            return false;
        count += column->type == TYPE_FACTOR ? (size_t)column->levels->count : 0;
    }
    return emit_text(book, "</sst>");
}

static char *open_cell(char *at, const SheetColumn *column, const char *row) {
    return g_stpcpy(g_stpcpy(g_stpcpy(g_stpcpy(at, "<c r=\""), column->letters), row), "\"");
}

static char *close_with_number(char *at, const char *attributes, double number) {
    return g_stpcpy(number_append(g_stpcpy(g_stpcpy(at, attributes), "><v>"), number), "</v></c>");
}

static char *close_with_text(char *at, const char *text) {
    return g_stpcpy(g_stpcpy(g_stpcpy(at, " t=\"inlineStr\"><is><t>"), text), "</t></is></c>");
}

/* Text has the style that a typed apostrophe gives, so it stays as it is even when the cell is edited. */
static char *close_cell(char *at, const SheetColumn *layout, const Column *column, size_t row) {
    if (column->type == TYPE_FACTOR)
        return close_with_number(at, LITERAL_STYLE " t=\"s\"",
                                 (double)layout->first_string + column->codes[row]);
    double number = column->numbers[row];
    if (isinf(number) || layout->dates_as_text)
        return close_with_text(at, value_label(column_value(column, row), &(NumberText){0}));
    return column->type == TYPE_DATE ? close_with_number(at, DATE_STYLE, floor(number) + SERIAL_1970)
                                     : close_with_number(at, "", number);
}

static char *format_rows(const void *data, Range rows, char *at) {
    const Workbook *book = data;
    const Table *table = book->output.table;
    for (size_t row = rows.start; row < rows.end; row++) {
        NumberText number;
        number_exact(&number, (double)row + 2);
        at = g_stpcpy(g_stpcpy(g_stpcpy(at, "<row r=\""), number.text), "\">");
        if (row_is_empty(table, row))
            at = close_with_text(open_cell(at, book->columns, number.text), "NA");
        for (size_t i = 0; i < table->count; i++)
            if (!column_missing(table->columns[i], row))
                at = close_cell(open_cell(at, &book->columns[i], number.text), &book->columns[i],
                                table->columns[i], row);
        at = g_stpcpy(at, "</row>");
    }
    return at;
}

/* A column too narrow for its dates would show only ####. */
static size_t column_width(const Table *table, size_t position) {
    const Column *column = table->columns[position];
    size_t width = MAX(levels_length(table->names, (int32_t)position), 10);
    for (int32_t code = 0; column->type == TYPE_FACTOR && code < column->levels->count; code++)
        width = MAX(width, levels_length(column->levels, code));
    return MIN(width, 40) + 2;
}

static bool write_sheet(Workbook *book) {
    const Table *table = book->output.table;
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head,
                    PROLOGUE "<worksheet " MAIN "><dimension ref=\"A1:%s%zu\"/><sheetViews>"
                             "<sheetView workbookViewId=\"0\"><pane ySplit=\"1\" topLeftCell=\"A2\" "
                             "activePane=\"bottomLeft\" state=\"frozen\"/></sheetView></sheetViews><cols>",
                    book->columns[table->count - 1].letters, table->rows + 1);
    for (size_t i = 0; i < table->count; i++)
        g_string_append_printf(head, "<col min=\"%zu\" max=\"%zu\" width=\"%zu\" customWidth=\"1\"/>", i + 1,
                               i + 1, column_width(table, i));
    g_string_append(head, "</cols><sheetData><row r=\"1\">");
    for (size_t i = 0; i < table->count; i++)
        g_string_append_printf(head, "<c r=\"%s1\"" HEADER_STYLE " t=\"s\"><v>%zu</v></c>",
                               book->columns[i].letters, i);
    g_string_append(head, "</row>");
    RowWriter rows = {table->rows, (table->count + 2) * CELL_ROOM, format_rows, emit, book};
    return start_part(book, "xl/worksheets/sheet1.xml", head->str) && write_rows(book->ctx, rows) &&
           emit_text(book, "</sheetData></worksheet>");
}

static bool has_early_dates(const Column *column) {
    for (size_t row = 0; column->type == TYPE_DATE && row < column->length; row++)
        if (column->numbers[row] + SERIAL_1970 < FIRST_TRUE_SERIAL)
            return true;
    return false;
}

/* A to Z, then AA, AB, ... */
static void name_column(char letters[4], size_t position) {
    size_t length = 1U + (position >= 26) + (position >= 26 + 26 * 26);
    for (; length-- > 0; position = position / 26 - 1)
        letters[length] = (char)('A' + position % 26);
}

static bool write_parts(Workbook *book) {
    /* Excel refuses the 64-bit form that libarchive would choose for parts of unknown size. */
    bool opened = archive_write_set_format_zip(book->zip) == ARCHIVE_OK &&
                  archive_write_set_options(book->zip, "zip:!zip64,zip:compression-level=1") == ARCHIVE_OK &&
                  archive_write_set_bytes_in_last_block(book->zip, 1) == ARCHIVE_OK &&
                  archive_write_open(book->zip, book, NULL, store, NULL) == ARCHIVE_OK;
    if (!zipped(book->ctx, book, opened))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_parts); i++)
        if (!start_part(book, fixed_parts[i].name, fixed_parts[i].text))
            return false;
    return write_shared_strings(book) && write_sheet(book) &&
           zipped(book->ctx, book, archive_write_close(book->zip) == ARCHIVE_OK);
}

bool write_xlsx(Context *ctx, TableOutput output) {
    const Table *table = output.table;
    if (table->rows > MOST_SHEET_ROWS || table->count > MOST_SHEET_COLUMNS)
        return refuse(ctx,
                      "the table has %zu rows and %zu columns, but a sheet holds %d and %d; save it as .csv",
                      table->rows, table->count, MOST_SHEET_ROWS, MOST_SHEET_COLUMNS);
    g_autofree SheetColumn *columns = g_new0(SheetColumn, table->count);
    for (size_t i = 0; i < table->count; i++) {
        name_column(columns[i].letters, i);
        columns[i].dates_as_text = has_early_dates(table->columns[i]);
    }
    remark_on_untyped_file(output);
    remark_on_columns(output, has_early_dates,
                      "Excel has no dates before March 1900, so these were saved as text");
    Workbook book = {ctx, output, archive_write_new(), columns};
    bool ok = write_parts(&book);
    archive_write_free(book.zip);
    return ok;
}
