/* Lines of every kind, in dots. */
#include "render/figure_marks.h"

typedef struct {
    double x, y;
} Place;

typedef struct {
    const Area *area;
    Ink ink;
    bool dotted;
} Pen;

static Pen pen_for(const Area *area, const Marks *marks, size_t index) {
    if (marks->guide)
        return (Pen){area, {STYLE_FAINT, LAYER_GUIDE}, true};
    return (Pen){area, {group_style(marks_group(marks, index), STYLE_SERIES + 1), LAYER_LINE}, false};
}

static Place place_of(const Area *area, double x, double y) {
    return (Place){ruler_place(&area->x, x), ruler_place(&area->y, y)};
}

/* Narrows `part` of a segment to where one coordinate is among `length` cells (Liang and Barsky). */
static void clip(double from, double to, int length, Extent *part) {
    if (from == to) {
        part->high = from >= -0.5 && from <= length - 0.5 ? part->high : -1;
        return;
    }
    double enters = (-0.5 - from) / (to - from);
    double leaves = (length - 0.5 - from) / (to - from);
    *part = (Extent){fmax(part->low, fmin(enters, leaves)), fmin(part->high, fmax(enters, leaves))};
}

/* Sets a dot wherever the segment crosses the middle of a column of dots, or of a row if it is steep. A curve
 * made of many short segments is then as thin as one long one. */
static void stroke(Pen pen, Place from, Place to) {
    Extent part = {0, 1};
    clip(from.x, to.x, pen.area->x.length, &part);
    clip(from.y, to.y, pen.area->y.length, &part);
    Place run = {(to.x - from.x) * DOTS_ACROSS, (to.y - from.y) * DOTS_UP};
    if (!(part.low <= part.high) || !isfinite(run.x) || !isfinite(run.y) || (run.x == 0 && run.y == 0))
        return;
    Place start = {(from.x + 0.5) * DOTS_ACROSS - 0.5, (from.y + 0.5) * DOTS_UP - 0.5};
    bool steep = fabs(run.y) > fabs(run.x);
    double along = steep ? start.y : start.x;
    double length = steep ? run.y : run.x;
    Extent ends = {along + part.low * length, along + part.high * length};
    int last = cell_of(fmax(ends.low, ends.high) - 0.5);
    for (int dot = MAX(cell_of(fmin(ends.low, ends.high) + 0.499), 0); dot <= last; dot++) {
        double share = (dot - along) / length;
        int other = cell_of(steep ? start.x + share * run.x : start.y + share * run.y);
        if (!pen.dotted || dot % 2 == 0)
            canvas_dot(&pen.area->canvas, steep ? other : dot, steep ? dot : other, pen.ink);
    }
}

static void stroke_through(Pen pen, const double *x, const double *y, size_t count) {
    Place last = {NAN, NAN};
    for (size_t i = 0; i < count; i++) {
        Place next = place_of(pen.area, x[i], y[i]);
        stroke(pen, last, next);
        last = next;
    }
}

void draw_line(Area *area, const Marks *marks) {
    stroke_through(pen_for(area, marks, 0), marks->x, marks->y, marks->count);
}

/* Only its edges: a fill would hide the points. */
void draw_band(Area *area, const Marks *marks) {
    Pen pen = pen_for(area, marks, 0);
    pen.dotted = true;
    pen.ink.layer = LAYER_BAND;
    stroke_through(pen, marks->x, marks->y, marks->count);
    stroke_through(pen, marks->x, marks->y2, marks->count);
}

static void put_arrow_head(Pen pen, Place head, Place tail) {
    static const Symbol heads[] = {{u'→', '>'}, {u'↗', '/'}, {u'↑', '^'}, {u'↖', '\\'},
                                   {u'←', '<'}, {u'↙', '/'}, {u'↓', 'v'}, {u'↘', '\\'}};
    double angle = atan2((head.y - tail.y) * DOTS_UP, (head.x - tail.x) * DOTS_ACROSS);
    if (canvas_holds(&pen.area->canvas, cell_of(head.x), cell_of(head.y)) && !isnan(angle))
        canvas_put(&pen.area->canvas, cell_of(head.x), cell_of(head.y), heads[lround(angle / G_PI_4 + 8) % 8],
                   (Ink){pen.ink.style, LAYER_POINT});
}

/* An upright segment, such as an interval, is drawn solid, through the middle of its marker. */
static void put_upright(Pen pen, int column, double from, double to) {
    int low = dot_of(fmin(from, to), 2);
    int high = dot_of(fmax(from, to), 2);
    for (int row = MAX(low, 0) / 2; 2 * row <= high && canvas_holds(&pen.area->canvas, column, row); row++) {
        gunichar piece = low > 2 * row ? u'╵' : high == 2 * row ? u'╷' : u'│';
        canvas_put(&pen.area->canvas, column, row, (Symbol){piece, '|'}, pen.ink);
    }
}

void draw_segments(Area *area, const Marks *marks) {
    if (marks->joined) {
        draw_joined(area, marks);
        return;
    }
    for (size_t i = 0; i < marks->count; i++) {
        Pen pen = pen_for(area, marks, i);
        pen.ink.style = marks->groups || marks->guide ? pen.ink.style : STYLE_SERIES;
        Place from = place_of(area, marks->x[i], marks->y[i]);
        Place to = place_of(area, marks->x2[i], marks->y2[i]);
        if (from.x == to.x && !isnan(from.y) && !isnan(to.y))
            put_upright(pen, cell_of(from.x), from.y, to.y);
        else
            stroke(pen, from, to);
        if (marks->kind == MARK_ARROWS)
            put_arrow_head(pen, from, to);
    }
}

void draw_rules(Area *area, const Marks *marks) {
    const Canvas *canvas = &area->canvas;
    Ink ink = {STYLE_FAINT, LAYER_GUIDE};
    for (size_t i = 0; marks->y && i < marks->count; i++)
        for (int column = 0, row = ruler_cell(&area->y, marks->y[i]); canvas_holds(canvas, column, row);
             column++)
            canvas_put(canvas, column, row, (Symbol){u'┄', '-'}, ink);
    for (size_t i = 0; marks->x && i < marks->count; i++)
        for (int row = 0, column = ruler_cell(&area->x, marks->x[i]); canvas_holds(canvas, column, row);
             row++)
            canvas_put(canvas, column, row,
                       marks->y && row == ruler_cell(&area->y, marks->y[i]) ? (Symbol){u'┼', '+'}
                                                                            : (Symbol){u'┆', ':'},
                       ink);
}
