#include "desk.h"

#include "fits.h"

void desk_clear(Desk *desk) {
    table_unref(desk->chosen_table);
    fits_clear(desk);
    g_free(desk->to_run);
    g_free(desk->to_offer);
    g_free(desk->message);
}

void desk_choose(Desk *desk, const Table *table, size_t row) {
    if (table == desk->chosen_table && row == desk->chosen_row)
        return;
    g_autoptr(Table) old = desk->chosen_table;
    desk->chosen_table = table_ref(table);
    desk->chosen_row = row;
    desk->choices++;
}

/* One scan, where table_match_rows would first index every row. */
size_t desk_chosen_in(const Desk *desk, const Table *table) {
    const Table *chosen = desk->chosen_table;
    if (!chosen || !table || !table_can_match(chosen, table))
        return NO_ROW;
    if (chosen->origin == table->origin && chosen->ids == table->ids)
        return desk->chosen_row;
    Row id = rows_at(chosen->ids, desk->chosen_row);
    for (const Origin *origin = chosen->origin; origin != table->origin && id != NO_ROW;
         origin = origin->parent)
        id = rows_at(origin->parent_ids, id);
    if (!table->ids || id == NO_ROW)
        return id < table->rows ? id : NO_ROW;
    for (size_t row = 0; row < table->rows; row++)
        if (table->ids->at[row] == id)
            return row;
    return NO_ROW;
}

void desk_say(Desk *desk, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(desk->message);
    desk->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* A first column with a different text in each row, as the table was read, does as well as labels. */
static const Column *row_names(const Table *table) {
    const Column *first = table->count > 0 ? table->columns[0] : NULL;
    bool names = first && first->levels && (size_t)first->levels->count >= table->origin->rows;
    return table->labels ? table->labels : names ? first : NULL;
}

void put_row_name(Page *page, const Table *table, size_t row) {
    NumberText buffer;
    const Column *names = row_names(table);
    const char *label = names ? value_label(column_value(names, row), &buffer) : NULL;
    page_printf(page, STYLE_HEADING, "row %zu%s%s", row + 1, label ? ", " : "", label ? label : "");
}
