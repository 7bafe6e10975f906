/* The Data pane: a window on a table, under its column names and beside its row labels. Only the cells in
 * view are formatted, so the table's size does not matter. */
#include "data_keys.h"
#include "fits.h"
#include "profile.h"

#include "render/cells.h"

enum {
    GUTTER = 2,
    WIDEST_TEXT = 24,
    LEAST_LINES = 4,
    LINES_FOR_TYPES = 12,
    PROFILE_LINES = 2,
    LINES_FOR_PROFILE = 7
};

typedef struct {
    Pane pane;
    Table *table;
    char *name;          /* if it is not the current table */
    Table *current;      /* as last heard of */
    Spot cursor, corner; /* the corner is the first cell in view */
    size_t rows_shown, columns_shown, heading_lines;
    size_t *widths; /* of the labels, then each column; they only grow, to keep steady while scrolling */
    unsigned choices_seen;
    bool on_chosen_row;
    bool jumped;    /* the cursor has, since the last frame */
    char *response; /* the name of the column that is marked so, or NULL */
    const Column *profiled;
    Errand *profile, *search;
    int digits;
} Data;

static void let_table_go(Data *data) {
    table_unref(data->table);
    g_free(data->name);
    g_free(data->widths);
    g_clear_pointer(&data->profile, errand_drop);
    g_clear_pointer(&data->search, errand_drop);
}

static void clear(Pane *pane) {
    let_table_go((Data *)pane);
    table_unref(((Data *)pane)->current);
    g_free(((Data *)pane)->response);
}

/* While the table is an edit of the last one, the cursor keeps to its column; and to its row, if rows have
 * come back. */
void data_show(Pane *pane, const Table *table, const char *name) {
    Data *data = (Data *)pane;
    const Table *old = data->table;
    bool related = table && old && table->origin == old->origin;
    size_t column = related && data->cursor.column < old->count
                        ? table_find(table, table_name(old, data->cursor.column))
                        : NO_COLUMN;
    if (!related || table->ids != old->ids) {
        data->corner.row = data->cursor.row = 0;
        data->on_chosen_row = false;
        data->choices_seen -= related && table->rows > old->rows;
    }
    if (!related)
        g_clear_pointer(&data->response, g_free);
    if (column == NO_COLUMN && related && table->count + 1 == old->count) /* it was dropped */
        column = data->cursor.column;
    else if (column == NO_COLUMN || table->count < old->count)
        data->corner.column = 0;
    data->cursor.column = column == NO_COLUMN ? 0 : column;
    Table *kept = table_ref(table);
    let_table_go(data);
    data->table = kept;
    data->name = g_strdup(name);
    data->widths = table ? g_new0(size_t, table->count + 1) : NULL;
}

static bool receive(Pane *pane, const Report *report) {
    Data *data = (Data *)pane;
    const Table *table = worker_snapshot(pane->worker)->table;
    data->digits = report->outcome.digits ? report->outcome.digits : data->digits;
    const Result *result = report->outcome.result;
    if (table == data->current && !(data->name && result && result->data && !report->outcome.name))
        return false;
    table_unref(data->current);
    data->current = table_ref(table);
    data_show(pane, table, NULL);
    if (worker_memory_is_tight(pane->worker))
        desk_choose(pane->desk, NULL, 0);
    return table;
}

static Need need(Pane *pane, Rect space) {
    const Table *table = ((Data *)pane)->table;
    size_t lines = table ? table->rows + 2 : 1;
    return (Need){MIN(lines, LEAST_LINES),
                  pane->has_keys ? lines + PROFILE_LINES : MIN(lines, space.height * 2 / 5)};
}

/* The labels, and `count` columns from `first` on. */
static Cells cells_in_view(const Data *data, Arena *arena, size_t first, size_t count) {
    Context *ctx = scratch_context(arena);
    size_t *positions = arena_make(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        positions[i] = first + i;
    Rows *rows = arena_own(arena, rows_new(ctx, data->rows_shown), rows_unref);
    for (size_t i = 0; rows && i < rows->count; i++)
        rows->at[i] = (Row)(data->corner.row + i);
    const Table *window =
        rows ? table_keep(arena, table_select(ctx, data->table, positions, count, rows)) : NULL;
    return window
               ? cells_of_table(arena, window, (TableStyle){.data = true, .row_numbers = rows}, 0, SIZE_MAX)
               : (Cells){0};
}

static void put_cell(Page *page, Style style, const char *text, size_t width, bool to_right) {
    pane_put_cell(page, style, text, width, to_right);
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
        Style style = column->key && column->numeric ? STYLE_FAINT
                      : text_equal(text, "NA")       ? STYLE_WARNING
                                                     : STYLE_PLAIN;
        put_cell(page, style, text, width, column->numeric);
    }
}

/* These count as `widths` does, with the labels first. */
static const char *type_at(const Data *data, size_t place) {
    if (data->heading_lines < 2 || place == 0)
        return data->heading_lines < 2 ? NULL : "";
    ColumnType type = data->table->columns[place - 1]->type;
    return type == TYPE_NUMBER ? "num" : type_name(type);
}

static size_t width_at(const Data *data, size_t place) {
    size_t room = data->pane.area.width;
    size_t labels = MIN(data->widths[0], room / 2);
    return place == 0 ? labels : MIN(data->widths[place], room - MIN(room, labels + GUTTER));
}

/* How many columns fit from the corner on. The first always does, even if it is cut. */
static size_t columns_that_fit(const Data *data, size_t end) {
    size_t used = width_at(data, 0), column = data->corner.column;
    while (column < end && ((used += GUTTER + width_at(data, column + 1)) <= data->pane.area.width ||
                            column == data->corner.column))
        column++;
    return column - data->corner.column;
}

static void draw_columns(Data *data, Rect area) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Page) ruler = page_new(area.width, data->pane.options->ascii);
    size_t most = area.width / (GUTTER + 1) + 1; /* if all were narrow */
    size_t first = data->corner.column = pane_follow(data->corner.column, most, data->cursor.column);
    Cells cells = cells_in_view(data, arena, first, MIN(data->table->count - first, 2 * most));
    for (size_t i = 0; i < cells.column_count; i++) {
        size_t place = i ? first + i : 0;
        size_t width = width_of(ruler, &cells.columns[i], cells.rows, type_at(data, place));
        data->widths[place] = MAX(data->widths[place], width);
    }
    size_t end = first + MAX(cells.column_count, 1) - 1;
    while (data->corner.column + (data->columns_shown = columns_that_fit(data, end)) <= data->cursor.column &&
           data->columns_shown > 0)
        data->corner.column++;
    size_t line = data->heading_lines + data->cursor.row - data->corner.row;
    for (size_t i = 0, used = 0; i <= data->columns_shown && i < cells.column_count && used < area.width;
         i++) {
        size_t place = i ? data->corner.column + i : 0;
        Rect strip = {area.top, area.left + used, area.height, width_at(data, place)};
        g_autoptr(Page) page = page_new(area.width, ruler->ascii);
        put_column(page, &cells.columns[i ? place - first : 0], cells.rows, type_at(data, place),
                   strip.width);
        draw_page(strip, page, 0);
        if (data->on_chosen_row && data->rows_shown > 0 &&
            (i == 0 || (data->pane.has_keys && place == data->cursor.column + 1)))
            draw_highlight((Rect){area.top + line, strip.left, 1, strip.width});
        used += strip.width + GUTTER;
    }
}

static void draw_profile(Data *data, Rect area) {
    const Column *column = data->table->columns[data->cursor.column];
    if (!data->profile || data->profiled != column) {
        errand_drop(data->profile);
        data->profiled = column;
        data->profile = errand_start(profile_column, column_ref(column), (GDestroyNotify)column_unref,
                                     (double)column->length);
    }
    const Profile *profile = errand_answer(data->profile);
    g_autoptr(Page) page = page_new(SIZE_MAX / 2, data->pane.options->ascii);
    page_put_cut(page, STYLE_HEADING, table_name(data->table, data->cursor.column), WIDEST_TEXT);
    page_spaces(page, GUTTER);
    if (profile && profile->known) {
        profile_put_histogram(page, profile);
        profile_put_totals(page, profile, data->digits);
        page_end_line(page);
        profile_put_spread(page, profile, data->digits);
    } else {
        page_put(page, STYLE_FAINT, profile ? "is too long to summarise here; try `summary`" : "…");
    }
    draw_page(area, page, 0);
}

/* After a jump, the rows on both sides of the cursor should be seen. */
static void bring_cursor_into_view(Data *data) {
    if (data->jumped && data->cursor.row - data->corner.row >= data->rows_shown)
        data->corner.row = data->cursor.row - MIN(data->cursor.row, data->rows_shown / 2);
    data->jumped = false;
    data->corner.row = MIN(pane_follow(data->corner.row, data->rows_shown, data->cursor.row),
                           data->table->rows - data->rows_shown);
}

static void follow_search(Data *data) {
    const Finding *finding = data->search ? errand_answer(data->search) : NULL;
    if (finding && finding->failure) {
        desk_say(data->pane.desk, "%s", finding->failure);
    } else if (finding) {
        data->cursor = finding->spot;
        data->jumped = true;
    }
    if (finding || !data->pane.has_keys)
        g_clear_pointer(&data->search, errand_drop);
}

/* The cursor goes to a row that was chosen elsewhere, and chooses its own while it has the keys. */
static void link_cursor(Data *data) {
    Desk *desk = data->pane.desk;
    if (data->choices_seen != desk->choices) {
        size_t row = desk_chosen_in(desk, data->table);
        data->on_chosen_row = row != NO_ROW;
        data->cursor.row = data->on_chosen_row ? row : data->cursor.row;
        data->jumped = true;
    }
    data->cursor.row = MIN(data->cursor.row, MAX(data->table->rows, 1) - 1);
    data->cursor.column = MIN(data->cursor.column, MAX(data->table->count, 1) - 1);
    if (data->pane.has_keys && data->table->rows > 0) {
        desk_choose(desk, data->table, data->cursor.row);
        data->on_chosen_row = true;
    }
    data->choices_seen = desk->choices;
}

static size_t response_column(const Data *data) {
    return data->response ? table_find(data->table, data->response) : NO_COLUMN;
}

static void put_caption(const Data *data, Page *caption) {
    const Table *table = data->table;
    if (data->name)
        page_printf(caption, STYLE_PLAIN, "%s: ", data->name);
    if (response_column(data) != NO_COLUMN)
        page_printf(caption, STYLE_PLAIN, "%s ~  ", data->response);
    if (data->rows_shown == 0)
        page_printf(caption, STYLE_PLAIN, "%zu row%s", table->rows, text_plural(table->rows));
    else if (data->on_chosen_row)
        page_printf(caption, STYLE_PLAIN, "row %zu of %zu", data->cursor.row + 1, table->rows);
    else
        page_printf(caption, STYLE_PLAIN, "rows %zu–%zu of %zu", data->corner.row + 1,
                    data->corner.row + data->rows_shown, table->rows);
    if (data->columns_shown < table->count)
        page_printf(caption, STYLE_PLAIN, ", columns %zu–%zu of %zu", data->corner.column + 1,
                    data->corner.column + data->columns_shown, table->count);
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Data *data = (Data *)pane;
    const Table *table = data->table;
    if (!table) {
        pane_draw_empty(pane, area,
                        "No table is open. Type `use` and a space, then Tab, to see what there is.");
        return;
    }
    follow_search(data);
    link_cursor(data);
    bool with_profile = pane->has_keys && table->count > 0 && area.height >= LINES_FOR_PROFILE;
    data->heading_lines = 1 + (with_profile || area.height >= MIN(LINES_FOR_TYPES, table->rows + 2));
    if (with_profile) {
        area.height -= PROFILE_LINES;
        draw_profile(data, (Rect){area.top + area.height, area.left, PROFILE_LINES, area.width});
    }
    data->rows_shown = MIN(table->rows, area.height - MIN(area.height, data->heading_lines));
    bring_cursor_into_view(data);
    draw_columns(data, area);
    put_caption(data, caption);
}

static void give_statement(Data *data, Order order) {
    Desk *desk = data->pane.desk;
    Pointed at = {data->table, data->name, data->cursor, response_column(data)};
    *(order >= OFFER_FILTER ? &desk->to_offer : &desk->to_run) = data_statement(&data->pane, at, order);
}

static void mark_response(Data *data) {
    bool marked = response_column(data) == data->cursor.column;
    g_free(data->response);
    data->response = marked ? NULL : g_strdup(table_name(data->table, data->cursor.column));
    if (data->response)
        desk_say(data->pane.desk, "Now on another column: * plots %s by it, # summarises, + fits.",
                 data->response);
}

static void obey(Pane *pane, Order order) {
    Data *data = (Data *)pane;
    if (!data->table)
        return;
    if (data->search) { /* the key may be meant for a cell that has not been found yet */
        g_clear_pointer(&data->search, errand_drop);
        desk_say(pane->desk, "The search was stopped.");
        return;
    }
    size_t columns = order == PAN_LEFT || order == PAN_RIGHT ? MAX(data->columns_shown, 1) : 1;
    if (order == GO_LEFT || order == PAN_LEFT)
        data->cursor.column -= MIN(data->cursor.column, columns);
    else if (order == GO_RIGHT || order == PAN_RIGHT)
        data->cursor.column += columns;
    else if (order == GO_LEFTMOST || order == GO_RIGHTMOST)
        data->cursor.column = order == GO_LEFTMOST ? 0 : data->table->count;
    else if (order >= SORT_RISING && order <= OFFER_FIT)
        give_statement(data, order);
    else if (order == MARK_RESPONSE && data->table->count > 0)
        mark_response(data);
    else if (order == OFFER_REFIT)
        fits_offer_refit(pane, NULL, NULL);
    if (order != GO_UP && order != GO_DOWN)
        data->corner.row = pane_scroll(data->corner.row, data->rows_shown + 1, order);
    data->cursor.row = pane_scroll(data->cursor.row, data->rows_shown + 1, order);
    link_cursor(data);
}

static void click(Pane *pane, size_t line, size_t column) {
    Data *data = (Data *)pane;
    if (!data->table)
        return;
    g_clear_pointer(&data->search, errand_drop);
    if (line >= data->heading_lines && line < data->heading_lines + data->rows_shown)
        data->cursor.row = data->corner.row + line - data->heading_lines;
    for (size_t i = 0, used = width_at(data, 0); i < data->columns_shown && column >= used; i++) {
        data->cursor.column = data->corner.column + i;
        used += GUTTER + width_at(data, data->cursor.column + 1);
    }
}

static void answer(Pane *pane, Question question, const char *text) {
    Data *data = (Data *)pane;
    errand_drop(data->search);
    data->search = data->table ? data_search(data->table, data->cursor, question, text) : NULL;
    follow_search(data);
}

static void put_hint(Pane *pane, Page *hint) {
    const Data *data = (Data *)pane;
    if (data->search)
        page_put(hint, STYLE_WARNING, "Searching…  any key stops it");
    if (data->search || !data->table || data->cursor.row >= data->table->rows ||
        data->cursor.column >= data->table->count)
        return;
    NumberText buffer;
    const char *cell =
        value_label(column_value(data->table->columns[data->cursor.column], data->cursor.row), &buffer);
    put_row_name(hint, data->table, data->cursor.row);
    page_printf(hint, STYLE_PLAIN, ": %s %s%s", table_name(data->table, data->cursor.column),
                cell ? "= " : "is missing", cell ? cell : "");
}

const PaneType data_pane = {"Data", sizeof(Data), receive, need, draw, obey, clear, click, answer, put_hint};
