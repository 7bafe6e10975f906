#include "render/figure_canvas.h"

/* Unicode's bit for each Braille dot, from the bottom row up. */
static const uint8_t DOT_BITS[DOTS_UP][DOTS_ACROSS] = {
    {0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}};
enum { BRAILLE_BLANK = 0x2800, UPPER_DOTS = 0x1B, LOWER_DOTS = 0xE4 };

Canvas canvas_new(Arena *arena, Page *page, int width, int height) {
    Cell *cells = arena_make(arena, Cell, (size_t)width * (size_t)height);
    return (Canvas){page, arena, cells, width, height, 0, 0, width, height};
}

Canvas canvas_window(const Canvas *canvas, int left, int bottom, int width, int height) {
    Canvas window = *canvas;
    window.left += left;
    window.bottom += bottom;
    window.width = width;
    window.height = height;
    return window;
}

Cell *canvas_cell(const Canvas *canvas, int column, int row) {
    column += canvas->left;
    row += canvas->bottom;
    bool inside = column >= 0 && column < canvas->grid_width && row >= 0 && row < canvas->grid_height;
    return inside ? &canvas->cells[row * canvas->grid_width + column] : NULL;
}

/* The cell, ready for this ink; NULL if something higher has it. */
static Cell *claim(const Canvas *canvas, int column, int row, Ink ink) {
    Cell *cell = canvas_cell(canvas, column, row);
    if (!cell || cell->ink.layer > ink.layer)
        return NULL;
    /* No ASCII stroke could stand for two lines. */
    if (cell->ink.layer < ink.layer || (canvas->page->ascii && cell->ink.style != ink.style))
        cell->dots = 0;
    cell->symbol = 0;
    cell->ink = ink;
    return cell;
}

void canvas_put(const Canvas *canvas, int column, int row, Symbol symbol, Ink ink) {
    Cell *cell = claim(canvas, column, row, ink);
    if (cell)
        cell->symbol = canvas->page->ascii ? (gunichar)symbol.ascii : symbol.fine;
}

void canvas_dot(const Canvas *canvas, int across, int up, Ink ink) {
    if (across < 0 || up < 0 || !canvas_holds(canvas, across / DOTS_ACROSS, up / DOTS_UP))
        return;
    Cell *cell = claim(canvas, across / DOTS_ACROSS, up / DOTS_UP, ink);
    if (cell)
        cell->dots |= DOT_BITS[up % DOTS_UP][across % DOTS_ACROSS];
}

int canvas_measure(const Canvas *canvas, const char *text) {
    return text ? (int)MIN(page_measure(canvas->page, text), 10000) : 0;
}

int canvas_text(const Canvas *canvas, int column, int row, const char *text, Style style, int room) {
    int cells = canvas_measure(canvas, text);
    cells = MIN(cells, MIN(room, canvas->grid_width - canvas->left - column));
    Cell *first = canvas_cell(canvas, column, row);
    if (!first || cells <= 0)
        return column;
    for (int i = 0; i < cells; i++)
        first[i] = (Cell){.ink = {style, LAYER_TEXT}};
    first->text = arena_text(canvas->arena, text);
    first->text_cells = cells;
    return column + cells;
}

/* The ASCII stroke nearest to the piece of a line that these dots make. */
static char stroke_of(uint8_t dots) {
    int lowest = DOTS_UP;
    int highest = 0;
    int sums[DOTS_ACROSS] = {0};
    int counts[DOTS_ACROSS] = {0};
    for (int up = 0; up < DOTS_UP; up++)
        for (int across = 0; across < DOTS_ACROSS; across++)
            if (dots & DOT_BITS[up][across]) {
                lowest = MIN(lowest, up);
                highest = up;
                sums[across] += up;
                counts[across]++;
            }
    if (highest - lowest < 2)
        return "__---''"[lowest + highest]; /* full stops are for dotted lines */
    int rise = sums[1] * counts[0] - sums[0] * counts[1];
    return rise > 0 ? '/' : rise < 0 ? '\\' : '|';
}

static gunichar symbol_of(const Cell *cell, bool ascii) {
    if (cell->symbol || !cell->dots)
        return cell->symbol;
    if (!ascii)
        return BRAILLE_BLANK + cell->dots;
    if (cell->ink.layer == LAYER_LINE)
        return (gunichar)stroke_of(cell->dots);
    return cell->ink.layer != LAYER_CLOUD || !(cell->dots & UPPER_DOTS) ? '.'
           : cell->dots & LOWER_DOTS                                    ? ':'
                                                                        : '\'';
}

static void print_row(Page *page, const Cell *cells, int width) {
    size_t start = page->column;
    bool empty = cells[0].ink.layer == LAYER_EMPTY;
    for (int column = 0; column < width; column++) {
        const Cell *cell = &cells[column];
        gunichar symbol = symbol_of(cell, page->ascii);
        if ((!symbol && !cell->text) || page->column > start + (size_t)column)
            continue;
        page_spaces(page, start + (size_t)column - page->column);
        char bytes[6];
        if (cell->text)
            page_put_cut(page, cell->ink.style, cell->text, (size_t)cell->text_cells);
        else
            page_put_slice(page, cell->ink.style, bytes, (size_t)g_unichar_to_utf8(symbol, bytes));
        empty = false;
    }
    if (!empty)
        page_end_line(page);
}

void canvas_print(const Canvas *canvas) {
    for (int row = canvas->grid_height - 1; row >= 0; row--)
        print_row(canvas->page, &canvas->cells[row * canvas->grid_width], canvas->grid_width);
}
