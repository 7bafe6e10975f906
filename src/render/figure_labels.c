/* Labels go beside their marks, each in the best place that is still free. */
#include "render/figure_marks.h"

enum { LONGEST_LABEL = 24, BLOCKED = 1000 };

typedef struct {
    int column, row;
} Spot;

static bool is_clear(const Canvas *canvas, int column, int row) {
    const Cell *cell = canvas_cell(canvas, column, row);
    return cell && !cell->has_point && cell->ink.layer < LAYER_POINT;
}

/* How much a label here would hide or confuse. Its ends may touch its own mark, and nothing else. */
static int cost_of(const Canvas *canvas, Spot spot, int width, Spot mark) {
    if (!canvas_holds(canvas, spot.column, spot.row) ||
        !canvas_holds(canvas, spot.column + width - 1, spot.row))
        return BLOCKED;
    int cost = 0;
    for (int column = spot.column - 1; column <= spot.column + width; column++) {
        if (!canvas_holds(canvas, column, spot.row) || (column == mark.column && spot.row == mark.row))
            continue;
        if (!is_clear(canvas, column, spot.row))
            return BLOCKED;
        cost += canvas_cell(canvas, column, spot.row)->ink.layer > LAYER_GUIDE;
    }
    return cost;
}

/* The name of a line may stand a little further off than that of a point. */
static bool place_label(const Canvas *canvas, Spot mark, const char *text, Style style, bool loose) {
    enum { LOOSE_SPOTS = 4 };
    int width = canvas_measure(canvas, text);
    width = MIN(width, LONGEST_LABEL);
    int x = mark.column;
    int y = mark.row;
    int centred = CLAMP(x - (width - 1) / 2, 0, MAX(canvas->width - width, 0));
    /* In order of liking; a space between mark and label reads best. */
    const Spot spots[] = {{x + 1 + is_clear(canvas, x + 1, y), y},
                          {x - width - is_clear(canvas, x - 1, y), y},
                          {x + 1, y},
                          {x - width, y},
                          {centred, y + 1},
                          {centred, y - 1},
                          {x, y + 1},
                          {x, y - 1},
                          {x - width + 1, y + 1},
                          {x - width + 1, y - 1},
                          {x + 2, y + 1},
                          {x + 2, y - 1},
                          {x - width - 1, y + 1},
                          {x - width - 1, y - 1}};
    const Spot *best = NULL;
    int least = BLOCKED;
    for (size_t i = 0; i < G_N_ELEMENTS(spots) - (loose ? 0 : LOOSE_SPOTS); i++) {
        int cost = cost_of(canvas, spots[i], width, mark) + (int)i;
        if (cost < least) {
            least = cost;
            best = &spots[i];
        }
    }
    if (!best)
        return false;
    canvas_text(canvas, best->column, best->row, text, style, width);
    if (best->row == y && (best->column == x + 2 || best->column + width == x - 1))
        canvas_text(canvas, best->column > x ? x + 1 : x - 1, y, " ", style, 1);
    return true;
}

void draw_labels(Area *area, const Marks *marks) {
    for (size_t i = 0; i < marks->count; i++) {
        if (column_missing(marks->labels, i) || !axis_shows(area->x.axis, marks->x[i]) ||
            !axis_shows(area->y.axis, marks->y[i]))
            continue;
        Spot mark = {MAX(ruler_cell(&area->x, marks->x[i]), -1), ruler_cell(&area->y, marks->y[i])};
        Cell *cell = canvas_cell(&area->canvas, mark.column, mark.row);
        if (!cell || !canvas_holds(&area->canvas, MAX(mark.column, 0), mark.row))
            continue;
        /* Points that share a cell share its two sides; trying more would only cost time. */
        bool placed =
            cell->labels_tried++ < 2 &&
            place_label(&area->canvas, mark, value_label(column_value(marks->labels, i), &(NumberText){0}),
                        group_style(marks_group(marks, i), STYLE_PLAIN), marks->kind == MARK_LABELS);
        area->labels_left_out += !placed && marks->kind != MARK_LABELS;
    }
}
