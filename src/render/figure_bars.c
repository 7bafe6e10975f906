/* Rectangles, bars and boxes, in block and box-drawing characters. A bar that stands on an axis begins in the
 * middle of that axis's cell, so that its length is true. */
#include "render/figure_marks.h"

static const Symbol FULL = {u'█', '#'};

/* The eighths of its cell that lie below a place. */
static int eighths_at(double place) {
    return (int)lround((place + 0.5 - cell_of(place)) * 8);
}

static void put_column(const Area *area, int column, double from, double to, Ink ink) {
    const Canvas *canvas = &area->canvas;
    int top = cell_of(to);
    if (from <= -1 + 1e-6 && to > -1 + 1e-9)
        canvas_put(canvas, column, -1, to < -0.75 ? (Symbol){u'━', '='} : (Symbol){u'▀', '#'}, ink);
    for (int row = MAX(cell_of(from), 0); row <= top && row < canvas->height; row++) {
        int eighths = row < top ? 8 : eighths_at(to);
        if (eighths)
            canvas_put(canvas, column, row, (Symbol){u'▁' + eighths - 1, eighths < 4 ? '.' : '#'}, ink);
    }
}

void draw_rectangles(Area *area, const Marks *marks) {
    /* Where several share a column, the tallest shows. */
    double *tops = arena_make(area->canvas.arena, double, (size_t)area->x.length);
    for (size_t i = 0; i < marks->count; i++) {
        if (marks->y2[i] == marks->y[i])
            continue;
        double left = ruler_place(&area->x, marks->x[i]);
        double right = ruler_place(&area->x, marks->x2[i]);
        double top = ruler_place(&area->y, marks->y2[i]);
        int first = cell_of(left) + (right - left > 2.5); /* wide ones stand apart */
        int last = MAX(cell_of(right) - 1, first);
        Ink ink = {group_style(marks_group(marks, i), STYLE_SERIES), LAYER_POINT};
        for (int column = MAX(first, 0); column <= last && column < area->x.length; column++)
            if (top + 1 > tops[column]) {
                tops[column] = top + 1;
                put_column(area, column, ruler_place(&area->y, marks->y[i]), top, ink);
            }
    }
}

void draw_bars(Area *area, const Marks *marks) {
    const Canvas *canvas = &area->canvas;
    for (size_t i = 0; i < marks->count; i++) {
        int row = ruler_cell(&area->y, marks->y[i]);
        double end = ruler_place(&area->x, marks->x[i]);
        if (!canvas_holds(canvas, 0, row) || !(end > -1 + 1e-9))
            continue;
        Ink ink = {group_style(marks_group(marks, i), STYLE_SERIES), LAYER_POINT};
        canvas_put(canvas, -1, row, (Symbol){u'▐', '#'}, ink);
        for (int column = 0; column <= cell_of(end) && column < canvas->width; column++) {
            int eighths = column < cell_of(end) ? 8 : eighths_at(end);
            if (eighths >= (canvas->page->ascii ? 4 : 1))
                canvas_put(canvas, column, row, (Symbol){FULL.fine + 8 - eighths, FULL.ascii}, ink);
        }
    }
}

typedef struct {
    Symbol whisker, inside, low, high, q1, q3, median;
} BoxRow;

static void put_box_row(const Area *area, int row, Box box, const BoxRow *look, Ink ink) {
    const Ruler *x = &area->x;
    int low = ruler_cell(x, box.low);
    int q1 = ruler_cell(x, box.q1);
    int median = ruler_cell(x, box.median);
    int q3 = ruler_cell(x, box.q3);
    int high = ruler_cell(x, box.high);
    for (int column = MAX(MIN(low, q1), 0);
         column <= MAX(high, q3) && canvas_holds(&area->canvas, column, row); column++) {
        Symbol symbol = column == median             ? look->median
                        : column == q1               ? look->q1
                        : column == q3               ? look->q3
                        : column > q1 && column < q3 ? look->inside
                        : column == low              ? look->low
                        : column == high             ? look->high
                                                     : look->whisker;
        if (symbol.fine)
            canvas_put(&area->canvas, column, row, symbol, ink);
    }
}

void draw_boxes(Area *area, const Marks *marks) {
    static const BoxRow flat = {{u'─', '-'}, {u'▒', '='}, {u'├', '|'}, {u'┤', '|'},
                                {u'▒', '['}, {u'▒', ']'}, {u'█', '#'}};
    static const BoxRow tall[] = {
        {.inside = {u'─', '-'}, .q1 = {u'└', '+'}, .q3 = {u'┘', '+'}, .median = {u'┸', '+'}},
        {{u'─', '-'}, {0}, {u'├', '|'}, {u'┤', '|'}, {u'┤', '|'}, {u'├', '|'}, {u'┃', '#'}},
        {.inside = {u'─', '-'}, .q1 = {u'┌', '+'}, .q3 = {u'┐', '+'}, .median = {u'┰', '+'}},
    };
    bool roomy = fabs(area->y.unit) < 1 / 2.5;
    for (size_t i = 0; i < marks->count; i++) {
        int row = ruler_cell(&area->y, marks->y[i]);
        Ink ink = {group_style(marks_group(marks, i), STYLE_SERIES), LAYER_POINT};
        for (int up = -roomy; up <= roomy; up++)
            put_box_row(area, row + up, marks->boxes[i], roomy ? &tall[up + 1] : &flat, ink);
    }
}
