#include "io/xlsx/sheet.h"

#include "base/date.h"
#include "io/cells/numeral.h"

#include <stdlib.h>

enum { LONGEST_CELL = 1 << 20 };

typedef enum { HOLDS_NUMBER, HOLDS_SHARED, HOLDS_TEXT, HOLDS_LOGICAL, HOLDS_ERROR, HOLDS_DATE } Holds;

/* Until all are read, a text cell has its code in `texts` for its length. */
typedef struct {
    const Package *package;
    const Workbook *workbook;
    Sheet *sheet;
    size_t cell_room;
    Levels *texts;
    int32_t *shared; /* the code of each shared text */
    size_t shared_count, shared_room;
    /* Where the parser is: */
    size_t row_number, column_number; /* from 1 */
    bool row_filled, phonetic, formula;
    CellStyle style;
    Holds holds;
    GString *value;
} Cursor;

/* The array, with room for one more; NULL, leaving it as it was, if memory runs out. */
static void *extend(const Cursor *cursor, void *array, size_t count, size_t *room, size_t size) {
    return count < *room ? array
                         : mem_resize(cursor->package->reading->ctx, array, *room = 2 * count + 256, size);
}

/* _x000D_ stands for a character that XML cannot hold. */
static void append_unescaped(GString *value, const char *text, size_t length) {
    const char *end = text + length;
    for (const char *mark; (mark = strstr(text, "_x"));) {
        bool escape = strspn(mark + 2, "0123456789abcdefABCDEF") == 4 && mark[6] == '_';
        gunichar character = escape ? (gunichar)strtoul(mark + 2, NULL, 16) : 0;
        escape = character && g_unichar_validate(character);
        g_string_append_len(value, text, mark - text);
        g_string_append_unichar(value, escape ? character : '_');
        text = mark + (escape ? 7 : 1);
    }
    g_string_append_len(value, text, end - text);
}

static int32_t keep_text(const Cursor *cursor, const char *text) {
    return levels_add(cursor->package->reading->ctx, cursor->texts, text);
}

static bool place(Cursor *cursor, Cell cell) {
    Sheet *sheet = cursor->sheet;
    PlacedCell *cells = extend(cursor, sheet->cells, sheet->count, &cursor->cell_room, sizeof *cells);
    if (!cells)
        return false;
    sheet->cells = cells;
    sheet->rows += !cursor->row_filled;
    cursor->row_filled = true;
    cells[sheet->count++] =
        (PlacedCell){(uint32_t)sheet->rows - 1, (uint32_t)cursor->column_number - 1, cell};
    return rows_allowed(cursor->package->reading->ctx, (double)sheet->count);
}

static Cell text_cell(const Levels *texts, int32_t code, CellKind kind) {
    const char *text = levels_text(texts, code);
    size_t length = levels_length(texts, code);
    return kind == CELL_BARE ? cell_bare(text, text + length)
                             : (Cell){.text = text, .length = (uint32_t)length, .kind = kind};
}

static bool place_text(Cursor *cursor, int32_t code) {
    CellKind kind = cursor->style.literal ? CELL_LITERAL : CELL_BARE;
    return code != NO_LEVEL && (cell_is_empty(text_cell(cursor->texts, code, kind)) ||
                                place(cursor, (Cell){.length = (uint32_t)code, .kind = kind}));
}

static bool place_number(Cursor *cursor, double number) {
    enum { DAYS_1900 = 25569, DAYS_1904 = 24107, FALSE_LEAP_DAY = 60 }; /* Excel has a 29 February 1900 */
    bool from_1904 = cursor->workbook->from_1904;
    double serial = floor(number + 0.5 / 86400e3);
    double days = serial - (from_1904 ? DAYS_1904 : DAYS_1900 - (serial < FALSE_LEAP_DAY));
    if (!cursor->style.date || !date_in_calendar(days))
        return place(cursor, (Cell){.number = number, .kind = CELL_NUMBER});
    if (!from_1904 && serial == FALSE_LEAP_DAY)
        return place_text(cursor, keep_text(cursor, "1900-02-29"));
    cursor->sheet->times_dropped += number - serial > 0.5 / 86400e3;
    return place(cursor, (Cell){.number = days, .kind = CELL_DATE});
}

static bool end_cell(Cursor *cursor) {
    char *text = cursor->value->str;
    if (cursor->row_number <= cursor->package->reading->options.skip)
        return true;
    if (!*text) {
        cursor->sheet->uncomputed += cursor->formula && cursor->holds != HOLDS_TEXT;
        return true;
    }
    switch (cursor->holds) {
    case HOLDS_SHARED: {
        size_t index = strtoul(text, NULL, 10);
        return index < cursor->shared_count
                   ? place_text(cursor, cursor->shared[index])
                   : package_refuse_damage(cursor->package, "a cell's text is missing");
    }
    case HOLDS_LOGICAL:
        return place_text(cursor, keep_text(cursor, *text == '0' || *text == 'f' ? "FALSE" : "TRUE"));
    case HOLDS_ERROR:
        return place(cursor, (Cell){.number = NAN, .kind = CELL_NUMBER});
    case HOLDS_DATE: {
        char *time = text + strcspn(text, "T");
        cursor->sheet->times_dropped += strpbrk(time, "123456789") != NULL;
        *time = '\0';
        break;
    }
    case HOLDS_NUMBER: {
        Numeral numeral = numeral_read((Cell){.text = text, .length = (uint32_t)cursor->value->len}, '.');
        if (numeral.kind != NUMERAL_NONE)
            return place_number(cursor, numeral.value);
        break;
    }
    case HOLDS_TEXT:
        break;
    }
    return place_text(cursor, keep_text(cursor, text));
}

static Holds holds_of(const char *type) {
    static const char *const types[] = {[HOLDS_NUMBER] = "n",  [HOLDS_SHARED] = "s", [HOLDS_TEXT] = "str",
                                        [HOLDS_LOGICAL] = "b", [HOLDS_ERROR] = "e",  [HOLDS_DATE] = "d"};
    for (size_t holds = 0; holds < G_N_ELEMENTS(types); holds++)
        if (!type || text_equal(type, types[holds]))
            return (Holds)holds;
    return HOLDS_TEXT;
}

static bool start_cell(Cursor *cursor, const char **attributes) {
    size_t column = 0;
    for (const char *at = xml_attribute(attributes, "r");
         at && g_ascii_isalpha(*at) && column <= MOST_SHEET_COLUMNS; at++)
        column = 26 * column + (size_t)(*at & 0x1f);
    cursor->column_number = column ? column : cursor->column_number + 1;
    const char *style_text = xml_attribute(attributes, "s");
    size_t style = style_text ? strtoul(style_text, NULL, 10) : 0;
    cursor->style = style < cursor->workbook->style_count ? cursor->workbook->styles[style] : (CellStyle){0};
    cursor->holds = holds_of(xml_attribute(attributes, "t"));
    cursor->formula = false;
    g_string_truncate(cursor->value, 0);
    return cursor->column_number <= MOST_SHEET_COLUMNS ||
           package_refuse_damage(cursor->package, "a cell is beyond the last column");
}

static bool start(void *data, const char *element, const char **attributes) {
    Cursor *cursor = data;
    if (text_equal(element, "c"))
        return start_cell(cursor, attributes);
    if (text_equal(element, "row")) {
        const char *number = xml_attribute(attributes, "r");
        cursor->row_number = number ? strtoul(number, NULL, 10) : cursor->row_number + 1;
        cursor->column_number = 0;
        cursor->row_filled = false;
    }
    cursor->formula |= text_equal(element, "f");
    cursor->phonetic |= text_equal(element, "rPh");
    return true;
}

static bool end_shared_text(Cursor *cursor) {
    int32_t *shared =
        extend(cursor, cursor->shared, cursor->shared_count, &cursor->shared_room, sizeof *shared);
    if (!shared)
        return false;
    cursor->shared = shared;
    int32_t code = shared[cursor->shared_count++] = keep_text(cursor, cursor->value->str);
    g_string_truncate(cursor->value, 0);
    return code != NO_LEVEL;
}

static bool end(void *data, const char *element, const char *text, size_t length) {
    Cursor *cursor = data;
    if (text_equal(element, "c") && cursor->column_number > 0)
        return end_cell(cursor);
    if (text_equal(element, "si"))
        return end_shared_text(cursor);
    if (text_equal(element, "v"))
        g_string_truncate(cursor->value, 0);
    if (text_equal(element, "v") || (text_equal(element, "t") && !cursor->phonetic))
        append_unescaped(cursor->value, text, length);
    cursor->phonetic &= !text_equal(element, "rPh");
    return cursor->value->len <= LONGEST_CELL ||
           package_refuse_damage(cursor->package, "a text is far longer than a cell can hold");
}

bool sheet_read(const Package *package, const Workbook *workbook, Sheet *sheet) {
    g_autoptr(GString) value = g_string_new(NULL);
    Levels *texts = arena_own(package->reading->arena, levels_new(), levels_unref);
    Cursor cursor = {package, workbook, sheet, .texts = texts, .value = value};
    XmlHandlers handlers = {start, end};
    bool read =
        (!workbook->strings_part || package_parse(package, workbook->strings_part, handlers, &cursor)) &&
        package_parse(package, workbook->sheet_part, handlers, &cursor);
    mem_free(cursor.shared);
    for (size_t i = 0; read && i < sheet->count; i++) {
        Cell *cell = &sheet->cells[i].cell;
        if (!cell_is_stored(*cell))
            *cell = text_cell(texts, (int32_t)cell->length, cell->kind);
    }
    return read;
}
