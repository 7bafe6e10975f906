/* The Data pane: a window on the current table, under its column names and beside its row labels. Only the
 * cells in view are formatted, so the table's size does not matter. */
#include "pane.h"

#include "render/cells.h"

enum { GUTTER = 2, WIDEST_TEXT = 24, LEAST_LINES = 4, LINES_FOR_TYPES = 12 };

typedef struct {
    Pane pane;
    Table *table;
    size_t top, left; /* the first row and column in view */
    size_t rows_shown;
    bool last_column_shown;
    size_t *widths; /* of the labels, then each column; they only grow, to keep steady while scrolling */
} Data;

static void clear(Pane *pane) {
    Data *data = (Data *)pane;
    table_unref(data->table);
    g_free(data->widths);
}

static bool receive(Pane *pane, const Report *report) {
    (void)report;
    Data *data = (Data *)pane;
    const Table *table = worker_snapshot(pane->worker)->table;
    if (table == data->table)
        return false;
    bool related = table && data->table && table->origin == data->table->origin;
    if (!related || table->ids != data->table->ids)
        data->top = 0;
    if (!related || table->count < data->table->count)
        data->left = 0;
    clear(pane);
    data->table = table_ref(table);
    data->widths = table ? g_new0(size_t, table->count + 1) : NULL;
    return table;
}

static Need need(Pane *pane, Rect space) {
    const Table *table = ((Data *)pane)->table;
    size_t lines = table ? table->rows + 2 : 1;
    return (Need){MIN(lines, LEAST_LINES), MIN(lines, space.height * 2 / 5)};
}

/* As many columns as could fit if all were narrow. It has its own budget, as a statement may be running. */
static Cells cells_in_view(const Data *data, Arena *arena, size_t width) {
    Budget *budget = arena_make(arena, Budget, 1);
    budget->limit = SIZE_MAX / 2;
    Context ctx = {.budget = budget, .monitor = &(Monitor){0}, .threads = 1};
    size_t count = MIN(data->table->count - data->left, width / (GUTTER + 1) + 1);
    size_t *positions = arena_make(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        positions[i] = data->left + i;
    Rows *rows = arena_own(arena, rows_new(&ctx, data->rows_shown), rows_unref);
    for (size_t i = 0; rows && i < rows->count; i++)
        rows->at[i] = (Row)(data->top + i);
    const Table *window =
        rows ? table_keep(arena, table_select(&ctx, data->table, positions, count, rows)) : NULL;
    error_clear(&ctx.error);
    return window
               ? cells_of_table(arena, window, (TableStyle){.data = true, .row_numbers = rows}, 0, SIZE_MAX)
               : (Cells){0};
}

static void put_cell(Page *page, Style style, const char *text, size_t width, bool to_right) {
    page_spaces(page, to_right ? width - MIN(width, page_measure(page, text)) : 0);
    page_put_cut(page, style, text, width);
    page_end_line(page);
}

static size_t width_of(const Page *page, const CellColumn *column, size_t rows, const char *type) {
    size_t width = MAX(page_measure(page, column->heading), type ? strlen(type) : 0);
    for (size_t row = 0; row < rows; row++)
        width = MAX(width, page_measure(page, column->cells[row]));
    return MIN(width, WIDEST_TEXT);
}

/* With no type, the headings take one line. */
static void put_column(Page *page, const CellColumn *column, size_t rows, const char *type, size_t width) {
    put_cell(page, STYLE_COLUMN_NAME, column->heading, width, column->numeric);
    if (type)
        put_cell(page, STYLE_FAINT, type, width, column->numeric);
    for (size_t row = 0; row < rows; row++) {
        const char *text = column->cells[row];
        Style style = (column->key && column->numeric) || text_equal(text, "NA") ? STYLE_FAINT : STYLE_PLAIN;
        put_cell(page, style, text, width, column->numeric);
    }
}

static const char *short_type(const Column *column) {
    return column->type == TYPE_NUMBER ? "num" : type_name(column->type);
}

/* Returns how many of the table's columns fit. The first always does, even if it is cut. */
static size_t draw_columns(Data *data, Rect area, bool with_types) {
    g_autoptr(Arena) arena = arena_new();
    Cells cells = cells_in_view(data, arena, area.width);
    size_t used = 0, i = 0;
    for (; i < cells.column_count && used < area.width; i++) {
        g_autoptr(Page) page = page_new(area.width, data->pane.options->ascii);
        const char *type = !with_types ? NULL : i ? short_type(data->table->columns[data->left + i - 1]) : "";
        size_t *steady = &data->widths[i ? data->left + i : 0];
        *steady = MAX(*steady, width_of(page, &cells.columns[i], cells.rows, type));
        if (i > 1 && used + *steady > area.width)
            break;
        size_t width = MIN(*steady, i ? area.width - used : area.width / 2);
        put_column(page, &cells.columns[i], cells.rows, type, width);
        draw_page((Rect){area.top, area.left + used, area.height, width}, page, 0);
        used += width + GUTTER;
    }
    return MAX(i, 1) - 1;
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Data *data = (Data *)pane;
    const Table *table = data->table;
    if (!table) {
        pane_draw_empty(pane, area,
                        "No table is open. Type `use` and a space, then Tab, to see what there is.");
        return;
    }
    bool with_types = area.height >= MIN(LINES_FOR_TYPES, table->rows + 2);
    data->rows_shown = MIN(table->rows, area.height - MIN(area.height, 1U + with_types));
    data->top = MIN(data->top, table->rows - data->rows_shown);
    data->left = MIN(data->left, MAX(table->count, 1) - 1);
    size_t columns = draw_columns(data, area, with_types);
    data->last_column_shown = data->left + columns >= table->count;
    if (data->rows_shown > 0)
        page_printf(caption, STYLE_PLAIN, "rows %zu–%zu of %zu", data->top + 1, data->top + data->rows_shown,
                    table->rows);
    else
        page_printf(caption, STYLE_PLAIN, "%zu row%s", table->rows, text_plural(table->rows));
    if (columns < table->count)
        page_printf(caption, STYLE_PLAIN, ", columns %zu–%zu of %zu", data->left + 1, data->left + columns,
                    table->count);
}

static void go(Pane *pane, Motion motion) {
    Data *data = (Data *)pane;
    data->top = pane_scroll(data->top, data->rows_shown + 1, motion);
    if (motion == GO_LEFT && data->left > 0) {
        data->left--;
        data->last_column_shown = false;
    } else if (motion == GO_RIGHT && !data->last_column_shown) {
        data->left++;
    } else if (motion == GO_FIRST) {
        data->left = 0;
    }
}

const PaneType data_pane = {"Data", sizeof(Data), receive, need, draw, go, clear};
