#include "render/cells.h"

#include "base/text.h"

enum { DATA_DIGITS = 7 };

static bool is_p_value(const char *name) {
    return text_equal(name, "p") || g_str_has_prefix(name, "p_") || g_str_has_suffix(name, "_p");
}

/* In "a=x,b", the entry for a name: the text after its `=`, or "" if it has none; NULL if it is not there. */
static const char *entry_for(Arena *arena, const char *list, const char *name) {
    size_t length = strlen(name);
    while (list && *list) {
        size_t entry = strcspn(list, ",");
        if (strncmp(list, name, length) == 0 && (entry == length || list[length] == '='))
            return entry == length ? "" : arena_slice(arena, list + length + 1, entry - length - 1);
        list += entry + (list[entry] == ',');
    }
    return NULL;
}

static int magnitude(double value) {
    return (int)floor(log10(fabs(value)));
}

/* The decimals that a column shares: no more than show its numbers exactly, and otherwise enough for `digits`
 * significant ones in the largest, with up to `spare` more for the sake of the smaller. */
static int shared_decimals(const double *values, size_t count, int digits, int spare) {
    double largest = 0;
    int wanted = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] != 0) {
            largest = MAX(largest, fabs(values[i]));
            int decimals = number_decimals(values[i], digits);
            if (decimals < number_decimals(values[i], 14))
                decimals = MAX(digits - 1 - magnitude(values[i]), fabs(values[i]) < 1e4);
            wanted = MAX(wanted, decimals);
        }
    return largest == 0 ? 0 : MIN(wanted, MAX(digits - 1 - magnitude(largest) + spare, largest < 1e4));
}

static const char *number_cell(NumberText *out, double value, int decimals, int digits, TableStyle style) {
    if (!isfinite(value) || value == 0)
        return number_fixed(out, value, decimals > 8 ? 0 : decimals);
    int shown = magnitude(value) + 1 + decimals;
    bool too_few = (style.own_units || style.data) && shown < MIN(digits, 3) - 1 &&
                   number_decimals(value, 14) > decimals;
    if (too_few)
        return number_rounded(out, value, MIN(digits, 3));
    return decimals > 8 || fabs(value) >= 1e15 ? number_rounded(out, value, digits)
                                               : number_fixed(out, value, decimals);
}

static void fill_cells(Arena *arena, CellColumn *out, const Column *column, const char *name, size_t rows,
                       TableStyle style, int digits) {
    bool p_value = !style.data && is_p_value(name);
    bool unitless =
        text_equal(name, "statistic") || text_equal(name, "f") || g_str_has_suffix(name, "percent");
    style.own_units &= !unitless;
    int spare = style.own_units ? 2 : style.data || unitless ? 0 : 1;
    if (style.data || out->key)
        digits = MAX(digits, DATA_DIGITS);
    int decimals = out->numeric ? shared_decimals(column->numbers, rows, digits, spare) : 0;
    for (size_t row = 0; row < rows; row++) {
        NumberText buffer;
        const char *text = style.data || style.show_missing ? "NA" : "";
        if (!column_missing(column, row))
            text = !out->numeric ? value_label(column_value(column, row), &buffer)
                   : p_value     ? number_p(&buffer, column->numbers[row], digits)
                                 : number_cell(&buffer, column->numbers[row], decimals, digits, style);
        out->cells[row] = text == buffer.text ? arena_text(arena, text) : text;
    }
}

static CellColumn *add_column(Arena *arena, Cells *cells, const char *heading, bool numeric, bool key) {
    CellColumn *column = arena_push(arena, cells->columns, cells->column_count);
    *column = (CellColumn){heading, arena_make(arena, const char *, cells->rows), numeric, key};
    return column;
}

static void blank_repeated_keys(const Cells *cells, size_t outer_keys) {
    for (size_t row = cells->rows; row-- > 1;)
        for (size_t i = 0;
             i < outer_keys && text_equal(cells->columns[i].cells[row], cells->columns[i].cells[row - 1]);
             i++)
            cells->columns[i].cells[row] = "";
}

Cells cells_of_table(Arena *arena, const Table *table, TableStyle style, int digits, size_t most_rows) {
    Cells cells = {.rows = MIN(table->rows, most_rows)};
    if (style.data && table->labels) {
        CellColumn *labels = add_column(arena, &cells, table->labels_name, false, true);
        fill_cells(arena, labels, table->labels, "", cells.rows, style, digits);
    } else if (style.data) {
        CellColumn *numbers = add_column(arena, &cells, "", true, true);
        for (size_t row = 0; row < cells.rows; row++)
            numbers->cells[row] = arena_text(arena, NUMBER(rows_at(style.row_numbers, row) + 1.0));
    }
    size_t keys = style.data ? 0 : MAX(style.keys, 1);
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table_name(table, i);
        if (i >= keys && entry_for(arena, style.hidden, name))
            continue;
        const char *heading = entry_for(arena, style.headings, name);
        bool numeric = table->columns[i]->type == TYPE_NUMBER;
        CellColumn *column = add_column(arena, &cells, heading ? heading : name, numeric,
                                        i < keys && (!numeric || style.keys));
        fill_cells(arena, column, table->columns[i], name, cells.rows, style, digits);
    }
    if (keys > 1)
        blank_repeated_keys(&cells, MIN(keys - 1, cells.column_count));
    return cells;
}

static void append_value(GString *out, const Result *result, char *name, int digits) {
    bool related = *name == '=';
    name += related;
    if (g_str_has_suffix(name, "+")) {
        name[strlen(name) - 1] = '\0';
        digits = MAX(digits, DATA_DIGITS);
    }
    const Value *found = result_find_value(result, name);
    Value value = found ? *found : value_number(NAN);
    NumberText buffer;
    const char *text = value_missing(value)        ? "NA"
                       : value.type != TYPE_NUMBER ? value_label(value, &buffer)
                       : is_p_value(name)          ? number_p(&buffer, value.number, digits)
                                                   : number_rounded(&buffer, value.number, digits);
    bool below = related && value.type == TYPE_NUMBER && *text == '<';
    g_string_append_printf(out, "%s%s", below ? "< " : related ? "= " : "", text + below);
}

const char *cells_fill_values(Arena *arena, const Result *result, const char *pattern, int digits) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            g_string_append_c(out, *pattern);
            continue;
        }
        size_t length = strcspn(++pattern, "}");
        append_value(out, result, arena_slice(arena, pattern, length), digits);
        pattern += length;
    }
    return arena_text(arena, out->str);
}
