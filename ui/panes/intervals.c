#include "intervals.h"

#include "../errand.h"
#include "pane.h"

#include "render/cells.h"

enum { GUTTER = 2, MOST_TERMS = 1000, LEAST_ARM = 4, LONGEST_ARM = 15 };

/* The columns that name a row, and those of the measures that the table has. */
static const Table *narrowed(Arena *arena, const Table *table, size_t keys, bool with_limits) {
    static const char *const measures[] = {"estimate", "lower", "upper", "p"};
    size_t *positions = arena_make(arena, size_t, keys + G_N_ELEMENTS(measures));
    size_t count = 0;
    for (; count < keys; count++)
        positions[count] = count;
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        if ((positions[count] = table_find(table, measures[i])) != NO_COLUMN && (with_limits || i % 3 == 0))
            count++;
    return table_keep(arena, table_select(scratch_context(arena), table, positions, count, NULL));
}

static double number_at(const Table *table, const char *name, size_t row) {
    const Column *column = table_column(table, name);
    return column && column->numbers ? column->numbers[row] : NAN;
}

/* Coefficients have their own units, so each bar has its own scale, with zero in the middle. A bar touches
 * the middle only if its interval holds zero. */
static void put_bar(Page *page, const Table *table, size_t row, int arm) {
    double values[] = {number_at(table, "lower", row), number_at(table, "estimate", row),
                       number_at(table, "upper", row)};
    double reach = fmax(fabs(values[0]), fabs(values[2]));
    if (!isfinite(values[0] / reach + values[1] / reach + values[2] / reach))
        return;
    int cells[G_N_ELEMENTS(values)];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        cells[i] = (int)copysign(ceil(fabs(values[i] / reach) * arm), values[i]);
    Style style = cells[0] <= 0 && cells[2] >= 0 ? STYLE_PLAIN : STYLE_SERIES;
    for (int cell = -arm; cell <= arm; cell++)
        if (cell == cells[1])
            page_put(page, style, page->ascii ? "o" : "●");
        else if (cell >= cells[0] && cell <= cells[2])
            page_put(page, style, cell ? (page->ascii ? "=" : "━") : (page->ascii ? "+" : "┿"));
        else if (cell == 0)
            page_put(page, STYLE_FAINT, "│");
        else
            page_spaces(page, 1);
}

/* Returns their sum, with the gutters. */
static size_t measure(const Page *page, Cells cells, size_t *widths) {
    size_t total = 0;
    for (size_t i = 0; i < cells.column_count; i++) {
        size_t widest = page_measure(page, cells.columns[i].heading);
        for (size_t row = 0; row < cells.rows; row++)
            widest = MAX(widest, page_measure(page, cells.columns[i].cells[row]));
        widths[i] = cells.columns[i].key ? MIN(widest, page->width * 2 / 5) : widest;
        total += widths[i] + GUTTER;
    }
    return total;
}

void intervals_put(Page *page, const Table *coefficients, int digits) {
    g_autoptr(Arena) arena = arena_new();
    size_t keys = table_find(coefficients, "estimate");
    if (keys == NO_COLUMN)
        return;
    size_t *widths = arena_make(arena, size_t, coefficients->count + 1);
    Cells cells = {0};
    size_t used = SIZE_MAX / 2;
    for (int with_limits = 1; with_limits >= 0 && used + 2 * (size_t)LEAST_ARM >= page->width;
         with_limits--) {
        const Table *table = narrowed(arena, coefficients, keys, with_limits);
        if (!table)
            return;
        cells = cells_of_table(arena, table, (TableStyle){.keys = keys, .own_units = true, .compact = true},
                               digits, MOST_TERMS);
        used = measure(page, cells, widths);
    }
    size_t arm = MIN((page->width - MIN(page->width, used + 1)) / 2, LONGEST_ARM);
    for (size_t line = 0; line <= cells.rows; line++) {
        for (const CellColumn *column = cells.columns; column < cells.columns + cells.column_count;
             column++) {
            pane_put_cell(page, line ? STYLE_PLAIN : STYLE_COLUMN_NAME,
                          line ? column->cells[line - 1] : column->heading, widths[column - cells.columns],
                          column->numeric);
            page_spaces(page, GUTTER);
        }
        if (arm > 1 && line > 0) {
            put_bar(page, coefficients, line - 1, (int)arm);
        } else if (arm > 1) {
            page_spaces(page, arm);
            page_put(page, STYLE_COLUMN_NAME, "0");
        }
        page_end_line(page);
    }
    if (cells.rows < coefficients->rows) {
        page_printf(page, STYLE_FAINT, "… and %zu more", coefficients->rows - cells.rows);
        page_end_line(page);
    }
}
