#include "render/text_table.h"

#include "render/cells.h"

enum {
    USUAL_ROWS = 60,
    GUTTER = 2,
    NARROWEST_TEXT = 20,
    MOST_CELL_LINES = 4,
    WIDEST_TEXT = 48,
    MOST_DATA_PANELS = 3,
    MOST_PANELS = 8
};

typedef struct {
    const CellColumn *cells;
    const char *heading[2]; /* the first line is empty, unless it is folded */
    size_t whole, fraction; /* of numbers: the widest part before the point, and from it on */
    size_t content, width;  /* without the heading, and with it */
    bool spanned;
} Measured;

typedef struct {
    Page *page;
    Arena *arena;
    Cells cells;
    bool data;
} Sheet;

static Measured measure(const Sheet *sheet, size_t position) {
    const CellColumn *cells = &sheet->cells.columns[position];
    size_t keys = sheet->cells.key_count;
    Measured column = {cells,
                       {"", cells->heading},
                       .fraction = cells->decimals,
                       .spanned = sheet->cells.spanner && position >= keys &&
                                  position < keys + sheet->cells.spanned};
    for (size_t row = 0; row < sheet->cells.rows; row++) {
        const char *cell = cells->cells[row];
        if (cell_is_aligned(cells, cell))
            column.whole = MAX(column.whole, cell_whole_length(cell));
        else
            column.content = MAX(column.content, page_measure(sheet->page, cell));
    }
    column.content = MAX(column.content, column.whole + column.fraction);
    column.width = MAX(column.content, page_measure(sheet->page, cells->heading));
    return column;
}

static size_t total_width(const Measured *columns, size_t count) {
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += columns[i].width + (i ? GUTTER : 0);
    return width;
}

/* A cross-table's columns are equally wide, and together as wide as their spanner, if there is room. */
static void even_out(const Sheet *sheet, Measured *columns, size_t count) {
    size_t spanned = sheet->cells.spanned;
    if (!sheet->cells.spanner || spanned == 0)
        return;
    Measured *first = columns + sheet->cells.key_count;
    size_t width = (page_measure(sheet->page, sheet->cells.spanner) + GUTTER + spanned - 1) / spanned;
    width -= MIN(width, GUTTER);
    for (size_t i = 0; i < spanned; i++)
        width = MAX(width, first[i].width);
    size_t others = total_width(columns, count) - total_width(first, spanned);
    for (size_t i = 0; others + spanned * (width + GUTTER) - GUTTER <= sheet->page->width && i < spanned; i++)
        first[i].width = width;
}

/* Breaks the heading at the space, or after the underscore or point, that leaves the column narrowest. */
static Measured folded(const Page *page, Arena *arena, Measured column) {
    const char *heading = column.cells->heading;
    for (const char *at = heading; column.width <= WIDEST_TEXT * 2 && (at = strpbrk(at, " _.")) && at[1];
         at++) {
        const char *first = arena_slice(arena, heading, (size_t)(at - heading) + (*at != ' '));
        size_t width = MAX(column.content, MAX(page_measure(page, first), page_measure(page, at + 1)));
        if (width < column.width) {
            column.width = width;
            column.heading[0] = first;
            column.heading[1] = at + 1;
        }
    }
    return column;
}

/* Only if that saves the table from being split. */
static void fold_headings(const Page *page, Arena *arena, Measured *columns, size_t count) {
    if (total_width(columns, count) <= page->width || count * GUTTER > page->width)
        return;
    Measured *narrow = arena_make(arena, Measured, count);
    for (size_t i = 0; i < count; i++)
        narrow[i] = folded(page, arena, columns[i]);
    if (total_width(narrow, count) <= page->width)
        memcpy(columns, narrow, count * sizeof *columns);
}

/* The texts of a result run on to further lines; those of data are cut, and then their labels are spared. */
static bool may_narrow(const Sheet *sheet, const Measured *column) {
    return !column->cells->numeric && !(sheet->data && column->cells->key);
}

/* Narrows the widest texts, if a little of that lets the table fit; and in any case those that would fill a
 * panel. Numbers are never cut. */
static void narrow_texts(const Sheet *sheet, Measured *columns, size_t count) {
    size_t room = sheet->page->width;
    size_t keys = MIN(sheet->cells.key_count, count - 1);
    size_t excess = total_width(columns, count) - MIN(total_width(columns, count), room);
    if (!excess)
        return;
    for (size_t limit = room; limit >= NARROWEST_TEXT; limit--) {
        size_t saved = 0;
        for (size_t i = 0; i < count; i++)
            saved += may_narrow(sheet, &columns[i]) ? columns[i].width - MIN(columns[i].width, limit) : 0;
        if (saved >= excess) {
            for (size_t i = 0; i < count; i++)
                if (may_narrow(sheet, &columns[i]))
                    columns[i].width = MIN(columns[i].width, limit);
            return;
        }
    }
    size_t key_room = room * 3 / 5;
    for (size_t limit = key_room; limit >= 4 && total_width(columns, keys) > key_room; limit--)
        for (size_t i = 0; i < keys; i++)
            columns[i].width =
                MIN(columns[i].width, MAX(limit, columns[i].cells->numeric ? columns[i].content : 0));
    size_t widest = CLAMP(room - MIN(room, total_width(columns, keys) + GUTTER), 4, WIDEST_TEXT);
    for (size_t i = keys; i < count; i++)
        columns[i].width =
            MIN(columns[i].width, MAX(widest, columns[i].cells->numeric ? columns[i].content : 0));
}

static void put_cell(Page *page, const Measured *column, const char *text, bool heading, Style style) {
    size_t start = page->column;
    if (!heading && cell_is_aligned(column->cells, text))
        page_spaces(page, column->width - column->fraction - cell_whole_length(text));
    else if (column->cells->numeric)
        page_spaces(page, column->width - MIN(page_measure(page, text), column->width));
    page_put_cut(page, style, text, column->width);
    page_spaces(page, start + column->width - MIN(start + column->width, page->column));
}

static void put_spanner(const Sheet *sheet, const Measured *columns, size_t count) {
    Page *page = sheet->page;
    size_t first = MIN(sheet->cells.key_count, count);
    size_t end = first;
    while (end < count && columns[end].spanned)
        end++;
    if (end == first)
        return;
    size_t indent = first ? total_width(columns, first) + GUTTER : 0;
    size_t width = total_width(columns + first, end - first);
    size_t spare = width - MIN(width, page_measure(page, sheet->cells.spanner) + 2);
    size_t rules = spare >= 2 ? spare : 0;
    page_spaces(page, indent);
    page_repeat(page, STYLE_FAINT, "─", rules / 2);
    page_spaces(page, rules ? 1 : (width - MIN(width, page_measure(page, sheet->cells.spanner))) / 2);
    page_put_cut(page, STYLE_COLUMN_NAME, sheet->cells.spanner, page->width - MIN(page->width, indent));
    page_spaces(page, 1);
    page_repeat(page, STYLE_FAINT, "─", rules - rules / 2);
    page_end_line(page);
}

static void put_headings(Page *page, const Measured *columns, size_t count) {
    bool two_lines = false;
    for (size_t i = 0; i < count; i++)
        two_lines |= *columns[i].heading[0] != '\0';
    for (size_t line = !two_lines; line < 2; line++) {
        for (size_t i = 0; i < count; i++) {
            page_spaces(page, i ? GUTTER : 0);
            put_cell(page, &columns[i], columns[i].heading[line], true, STYLE_COLUMN_NAME);
        }
        page_end_line(page);
    }
}

/* The part of a text that goes on one line of its column, which `*rest` is moved past. It breaks after a
 * space or a colon if it can. Later lines are indented. */
static const char *next_line(const Sheet *sheet, const Measured *column, size_t line, const char **rest) {
    const char *text = *rest;
    size_t indent = line > 0 && column->width > 8 ? 2 : 0;
    size_t length = strlen(text);
    if (!sheet->data && line + 1 < MOST_CELL_LINES &&
        page_measure(sheet->page, text) + indent > column->width) {
        size_t fits = length = text_fit(text, column->width - indent);
        while (length > 0 && text[length] != ' ' && text[length - 1] != ':')
            length--;
        length = length ? length : fits;
    }
    *rest += length + strspn(text + length, " ");
    return (indent && length) || text[length]
               ? arena_printf(sheet->arena, "%*s%.*s", (int)indent, "", (int)length, text)
               : text;
}

static void put_row(const Sheet *sheet, const Measured *columns, size_t count, size_t row) {
    const char **rest = arena_make(sheet->arena, const char *, count);
    for (size_t line = 0, unfinished = 1; unfinished; line++) {
        unfinished = 0;
        for (size_t i = 0; i < count; i++) {
            if (line == 0)
                rest[i] = columns[i].cells->cells[row];
            const char *text = next_line(sheet, &columns[i], line, &rest[i]);
            bool faint =
                sheet->data && (columns[i].cells->key ? columns[i].cells->numeric : text_equal(text, "NA"));
            page_spaces(sheet->page, i ? GUTTER : 0);
            put_cell(sheet->page, &columns[i], text, false, faint ? STYLE_FAINT : STYLE_PLAIN);
            unfinished += *rest[i] != '\0';
        }
        page_end_line(sheet->page);
    }
}

static void put_rule(Page *page, size_t width) {
    page_repeat(page, STYLE_FAINT, "─", width);
    page_end_line(page);
}

static void put_panel(const Sheet *sheet, const Measured *columns, size_t count) {
    put_spanner(sheet, columns, count);
    put_headings(sheet->page, columns, count);
    put_rule(sheet->page, total_width(columns, count));
    for (size_t row = 0; row < sheet->cells.rows; row++) {
        if (sheet->cells.ruled[row])
            put_rule(sheet->page, total_width(columns, count));
        put_row(sheet, columns, count, row);
    }
}

/* Where the panel that starts at `next` ends: as far as fits in `room`, and at least one column on. A p
 * stays beside what it tests. */
static size_t panel_end(const Measured *columns, size_t count, size_t keys, size_t next, size_t room) {
    size_t width = keys ? total_width(columns, keys) + GUTTER + columns[next].width : columns[next].width;
    size_t end = next + 1;
    while (end < count && (width += GUTTER + columns[end].width) <= room)
        end++;
    bool strands_p = end < count && end > next + 1 && text_equal(columns[end].cells->heading, "p");
    return end - strands_p;
}

static size_t count_panels(const Measured *columns, size_t count, size_t keys, size_t room) {
    size_t panels = 0;
    for (size_t next = keys; next < count; panels++)
        next = panel_end(columns, count, keys, next, room);
    return panels;
}

/* Each panel repeats the keys. They are made as narrow as needs no more of them, so that no column is left
 * over by itself. Returns how many columns were shown. */
static size_t put_panels(const Sheet *sheet, const Measured *columns, size_t count) {
    size_t keys = MIN(sheet->cells.key_count, count - 1);
    size_t most = sheet->data ? MOST_DATA_PANELS : MOST_PANELS;
    size_t room = sheet->page->width;
    size_t panels = count_panels(columns, count, keys, room);
    while (panels > 1 && panels <= most && room > 1 && count_panels(columns, count, keys, room - 1) == panels)
        room--;
    Measured *panel = memcpy(arena_make(sheet->arena, Measured, count), columns, keys * sizeof *columns);
    size_t next = keys;
    for (size_t i = 0; i < MIN(panels, most); i++) {
        size_t end = panel_end(columns, count, keys, next, room);
        memcpy(panel + keys, columns + next, (end - next) * sizeof *columns);
        if (i > 0)
            page_gap(sheet->page);
        put_panel(sheet, panel, keys + end - next);
        next = end;
    }
    return next;
}

static void put_remark(Page *page, const char *text) {
    page_paragraph(page, STYLE_FAINT, text, 2);
}

/* Fills the sheet's cells, and measures their columns. */
static Measured *lay_out(Sheet *sheet, const Table *table, TableStyle style, int digits) {
    size_t most_rows = style.most_rows ? style.most_rows : USUAL_ROWS;
    size_t most_columns = MOST_PANELS * (sheet->page->width / GUTTER + 1);
    sheet->cells =
        cells_of_corner(sheet->arena, table, style, digits,
                        table->rows <= most_rows + 2 && !style.data ? table->rows : most_rows, most_columns);
    size_t count = sheet->cells.column_count;
    Measured *columns = arena_make(sheet->arena, Measured, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = measure(sheet, i);
    even_out(sheet, columns, count);
    fold_headings(sheet->page, sheet->arena, columns, count);
    return columns;
}

void text_table(Page *page, const Table *table, TableStyle style, int digits) {
    if (table->count == 0 && !style.data)
        return;
    g_autoptr(Arena) arena = arena_new();
    Sheet sheet = {page, arena, .data = style.data};
    Measured *columns = lay_out(&sheet, table, style, digits);
    Cells cells = sheet.cells;
    if (style.own_units && total_width(columns, cells.column_count) > page->width) {
        Sheet compact = sheet;
        style.compact = true;
        Measured *narrower = lay_out(&compact, table, style, digits);
        if (total_width(narrower, cells.column_count) <= page->width)
            columns = narrower;
    }
    narrow_texts(&sheet, columns, cells.column_count);
    if (style.caption)
        page_paragraph(page, STYLE_PLAIN, style.caption, 0);
    size_t shown = put_panels(&sheet, columns, cells.column_count);
    if (table->rows == 0)
        put_remark(page, "(no rows)");
    if (cells.rows < table->rows)
        put_remark(page, arena_printf(arena, "… and %zu more row%s", table->rows - cells.rows,
                                      text_plural(table->rows - cells.rows)));
    size_t left = cells.column_count - shown;
    const char **names = arena_make(arena, const char *, left);
    for (size_t i = 0; i < left; i++)
        names[i] = cells.columns[shown + i].heading;
    g_autofree char *list = text_list(names, left, "", "and");
    if (left)
        put_remark(page, arena_printf(arena, "… and %zu more column%s: %s", left, text_plural(left), list));
}
