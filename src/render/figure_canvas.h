/* A grid of character cells to draw on, each of which holds a symbol, some text, or 2 × 4 Braille dots. */
#pragma once

#include "base/arena.h"
#include "render/page.h"

enum { DOTS_ACROSS = 2, DOTS_UP = 4 };

/* What is drawn in a higher layer takes the whole cell; dots of one layer share it. */
typedef enum {
    LAYER_EMPTY,
    LAYER_GUIDE,
    LAYER_CLOUD, /* points so many that a line must show through them */
    LAYER_BAND,
    LAYER_LINE,
    LAYER_POINT,
    LAYER_STRONG,
    LAYER_TEXT,
} Layer;

typedef struct {
    gunichar fine;
    char ascii;
} Symbol;

typedef struct {
    Style style;
    Layer layer;
} Ink;

typedef struct {
    Ink ink;
    gunichar symbol;
    uint8_t dots;
    bool has_point; /* even if something covers it */
    uint32_t labels_tried;
    const char *text; /* which starts here, and takes `text_cells` */
    int text_cells;
} Cell;

/* A window on the grid. Columns count from its left and rows from its bottom, and may reach outside it. */
typedef struct {
    Page *page;
    Arena *arena;
    Cell *cells;
    int grid_width, grid_height;
    int left, bottom, width, height;
} Canvas;

Canvas canvas_new(Arena *arena, Page *page, int width, int height);
Canvas canvas_window(const Canvas *canvas, int left, int bottom, int width, int height);

static inline bool canvas_holds(const Canvas *canvas, int column, int row) {
    return column >= 0 && column < canvas->width && row >= 0 && row < canvas->height;
}

/* NULL outside the grid. */
Cell *canvas_cell(const Canvas *canvas, int column, int row);

void canvas_put(const Canvas *canvas, int column, int row, Symbol symbol, Ink ink);
/* In dots from the window's corner; only inside it. */
void canvas_dot(const Canvas *canvas, int across, int up, Ink ink);
/* Cut to `room` cells, and to the grid. Returns the column after it. */
int canvas_text(const Canvas *canvas, int column, int row, const char *text, Style style, int room);
int canvas_measure(const Canvas *canvas, const char *text);

/* Writes the grid to its page, without the rows that are empty. A blank put at a row's start keeps it. */
void canvas_print(const Canvas *canvas);
