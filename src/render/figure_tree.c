/* Level and upright segments that meet, as in a tree, drawn in box characters. */
#include "render/figure_marks.h"

enum { LEFT = 1, RIGHT = 2, DOWN = 4, UP = 8 };

/* By the arms that leave a cell. */
static const Symbol joints[] = {{' ', ' '},  {u'─', '-'}, {u'─', '-'}, {u'─', '-'}, {u'│', '|'}, {u'┐', '+'},
                                {u'┌', '+'}, {u'┬', '+'}, {u'│', '|'}, {u'┘', '+'}, {u'└', '+'}, {u'┴', '+'},
                                {u'│', '|'}, {u'┤', '+'}, {u'├', '+'}, {u'┼', '+'}};

static void add_arms(const Canvas *canvas, uint8_t *arms, int column, int row, int added, Ink ink) {
    if (added && canvas_holds(canvas, column, row))
        canvas_put(canvas, column, row, joints[arms[row * canvas->width + column] |= (uint8_t)added], ink);
}

void draw_joined(Area *area, const Marks *marks) {
    const Canvas *canvas = &area->canvas;
    uint8_t *arms = arena_make(canvas->arena, uint8_t, (size_t)canvas->width * (size_t)canvas->height);
    for (size_t i = 0; i < marks->count; i++) {
        Ink ink = {group_style(marks_group(marks, i), STYLE_PLAIN), LAYER_LINE};
        int x = ruler_cell(&area->x, marks->x[i]), x2 = ruler_cell(&area->x, marks->x2[i]);
        int y = ruler_cell(&area->y, marks->y[i]), y2 = ruler_cell(&area->y, marks->y2[i]);
        int left = MIN(x, x2), right = MAX(x, x2), bottom = MIN(y, y2), top = MAX(y, y2);
        for (int column = MAX(left, 0); column <= MIN(right, canvas->width); column++)
            add_arms(canvas, arms, column, y, (column > left ? LEFT : 0) | (column < right ? RIGHT : 0), ink);
        for (int row = MAX(bottom, 0); row <= MIN(top, canvas->height); row++)
            add_arms(canvas, arms, x, row, (row > bottom ? DOWN : 0) | (row < top ? UP : 0), ink);
    }
}
