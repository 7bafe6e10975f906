#include "render/text_table.h"

#include "render/cells.h"

enum {
    USUAL_ROWS = 60,
    GUTTER = 2,
    NARROWEST_TEXT = 12,
    WIDEST_TEXT = 48,
    MOST_DATA_PANELS = 3,
    MOST_PANELS = 8
};

typedef struct {
    const CellColumn *cells;
    size_t whole, fraction; /* of numbers: the widest part before the point, and from it on */
    size_t width;
} Measured;

static size_t whole_part(const char *number) {
    return g_ascii_isdigit(number[strlen(number) - (*number != '\0')]) ? strcspn(number, ".e")
                                                                       : strlen(number);
}

static Measured measure(const Page *page, const CellColumn *cells, size_t rows) {
    Measured column = {.cells = cells};
    for (size_t row = 0; row < rows; row++) {
        const char *cell = cells->cells[row];
        if (cells->numeric && strpbrk(cell, "0123456789")) {
            column.whole = MAX(column.whole, whole_part(cell));
            column.fraction = MAX(column.fraction, strlen(cell) - whole_part(cell));
        } else {
            column.width = MAX(column.width, page_measure(page, cell));
        }
    }
    column.width = MAX(MAX(column.width, page_measure(page, cells->heading)), column.whole + column.fraction);
    return column;
}

static size_t total_width(const Measured *columns, size_t count) {
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += columns[i].width + (i ? GUTTER : 0);
    return width;
}

/* Cuts the widest texts, if a little of that lets the table fit; and in any case those that would fill a
 * panel. */
static void narrow_texts(Measured *columns, size_t count, size_t room) {
    size_t excess = total_width(columns, count) - MIN(total_width(columns, count), room);
    size_t widest = excess ? MAX(MIN(WIDEST_TEXT, room * 2 / 5), 4) : SIZE_MAX;
    for (size_t limit = room; excess && limit >= (size_t)2 * NARROWEST_TEXT; limit--) {
        size_t saved = 0;
        for (size_t i = 0; i < count; i++)
            saved += !columns[i].cells->key && !columns[i].cells->numeric && columns[i].width > limit
                         ? columns[i].width - limit
                         : 0;
        if (saved >= excess) {
            for (size_t i = 0; i < count; i++)
                if (!columns[i].cells->key && !columns[i].cells->numeric)
                    columns[i].width = MIN(columns[i].width, limit);
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t allowed = columns[i].cells->key && widest != SIZE_MAX ? MAX(widest, room * 3 / 5) : widest;
        columns[i].width = MAX(MIN(columns[i].width, allowed), columns[i].whole + columns[i].fraction);
    }
}

static void put_cell(Page *page, const Measured *column, const char *text, bool heading, Style style) {
    size_t end = page->column + column->width;
    size_t width = MIN(page_measure(page, text), column->width);
    if (column->cells->numeric && !heading && strpbrk(text, "0123456789"))
        page_spaces(page, column->width - column->fraction - whole_part(text));
    else if (column->cells->numeric)
        page_spaces(page, column->width - width);
    page_put_cut(page, style, text, column->width);
    page_spaces(page, end - MIN(end, page->column));
}

/* With no row, the headings. */
static void put_row(Page *page, const Measured *columns, size_t count, const size_t *row, TableStyle style) {
    for (size_t i = 0; i < count; i++) {
        const CellColumn *cells = columns[i].cells;
        const char *text = row ? cells->cells[*row] : cells->heading;
        bool faint = style.data && row && (cells->key ? cells->numeric : text_equal(text, "NA"));
        page_spaces(page, i ? GUTTER : 0);
        put_cell(page, &columns[i], text, !row, !row ? STYLE_COLUMN_NAME : faint ? STYLE_FAINT : STYLE_PLAIN);
    }
    page_end_line(page);
}

static void put_rule(Page *page, size_t width) {
    page_repeat(page, STYLE_FAINT, "─", width);
    page_end_line(page);
}

static void put_panel(Page *page, const Measured *columns, size_t count, size_t rows, TableStyle style) {
    put_row(page, columns, count, NULL, style);
    put_rule(page, total_width(columns, count));
    for (size_t row = 0; row < rows; row++) {
        if (style.total_row && row + 1 == rows)
            put_rule(page, total_width(columns, count));
        put_row(page, columns, count, &row, style);
    }
}

/* Each panel repeats the keys. Returns how many columns were shown. */
static size_t put_panels(Page *page, Arena *arena, const Measured *columns, size_t count, size_t rows,
                         TableStyle style) {
    size_t keys = 0;
    while (keys + 1 < count && columns[keys].cells->key)
        keys++;
    Measured *panel = memcpy(arena_make(arena, Measured, count), columns, keys * sizeof *columns);
    size_t next = keys;
    for (int panels = 0; next < count && panels < (style.data ? MOST_DATA_PANELS : MOST_PANELS); panels++) {
        size_t used = keys;
        for (; next < count; next++, used++) {
            panel[used] = columns[next];
            if (used > keys && total_width(panel, used + 1) > page->width)
                break;
        }
        if (panels > 0)
            page_gap(page);
        put_panel(page, panel, used, rows, style);
    }
    return next;
}

static void put_remark(Page *page, const char *text) {
    page_wrap(page, STYLE_FAINT, text, 2);
    page_end_line(page);
}

void text_table(Page *page, const Table *table, TableStyle style, int digits) {
    g_autoptr(Arena) arena = arena_new();
    size_t most_rows = style.most_rows ? style.most_rows : USUAL_ROWS;
    Cells cells = cells_of_table(arena, table, style, digits,
                                 table->rows <= most_rows + 2 && !style.data ? table->rows : most_rows);
    Measured *columns = arena_make(arena, Measured, cells.column_count);
    for (size_t i = 0; i < cells.column_count; i++)
        columns[i] = measure(page, &cells.columns[i], cells.rows);
    narrow_texts(columns, cells.column_count, page->width);
    style.total_row &= cells.rows == table->rows;
    if (style.caption) {
        page_wrap(page, STYLE_PLAIN, style.caption, 0);
        page_end_line(page);
    }
    size_t shown = put_panels(page, arena, columns, cells.column_count, cells.rows, style);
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
