#include "render/print/field.h"

/* How far a label may stand from its point, without a leader and with one. */
enum { NEAR_LABEL = 4, FAR_LABEL = 64 };

static Colour colour_of(const Marks *marks, size_t index, Colour plain) {
    return marks->guide ? FAINT_INK : group_colour(marks_group(marks, index), plain);
}

/* NULL outside the field. */
static bool *cell_at(const Field *field, double x, double y) {
    double column = x - field->frame.left, row = y - field->frame.top;
    if (!(column >= 0 && column < field->x.length && row >= 0 && row < field->y.length))
        return NULL;
    return &field->taken[(int)row * field->x.length + (int)column];
}

/* Whether a box is clear and inside the field; with `take`, it is covered from then on. */
static bool claim(const Field *field, Frame box, bool take) {
    bool clear = true;
    for (int row = 0; row <= box.height && (clear || take); row++)
        for (int column = 0; column <= box.width; column++) {
            bool *cell = cell_at(field, box.left + column, box.top + row);
            clear &= cell && !*cell;
            if (cell && take)
                *cell = true;
        }
    return clear;
}

/* So many points would be a blot, and a file too large to open: each small square shows how many it holds. */
static void draw_density(Field *field, const Marks *marks) {
    enum { SIDE = 2 };
    int columns = field->x.length / SIDE + 1, cells = columns * (field->y.length / SIDE + 1);
    uint32_t *counts = arena_make(field->arena, uint32_t, (size_t)cells), most = 1;
    int32_t *groups = arena_make(field->arena, int32_t, (size_t)cells),
            *lead = arena_make(field->arena, int32_t, (size_t)cells);
    for (size_t i = 0; i < marks->count; i++) {
        double x = field_x(field, marks->x[i]), y = field_y(field, marks->y[i]);
        if (!cell_at(field, x, y))
            continue;
        int cell = (int)(y - field->frame.top) / SIDE * columns + (int)(x - field->frame.left) / SIDE;
        counts[cell]++;
        most = MAX(most, counts[cell]);
        if (lead[cell] == 0) /* the majority vote of Boyer and Moore */
            groups[cell] = marks_group(marks, i);
        lead[cell] += groups[cell] == marks_group(marks, i) ? 1 : -1;
    }
    for (int cell = 0; cell < cells; cell++)
        if (counts[cell]) {
            int row = cell / columns;
            pen_colour(field->cairo, group_colour(groups[cell], INK),
                       0.25 + 0.75 * log(counts[cell]) / log(most + 1));
            cairo_rectangle(field->cairo, field->frame.left + cell % columns * SIDE,
                            field->frame.top + row * SIDE, SIDE, SIDE);
            cairo_fill(field->cairo);
        }
}

static void draw_points(Field *field, const Marks *marks) {
    enum { MOST_DRAWN_SINGLY = 20000 };
    if (marks->count > MOST_DRAWN_SINGLY) {
        draw_density(field, marks);
        return;
    }
    double radius = marks->count > 2000 ? 1 : marks->count > 300 ? 1.5 : marks->strong ? 2.6 : 2.1;
    /* A small panel has small points, unless they are too few to crowd it. */
    radius = MIN(radius, MAX(field->frame.width / (marks->count > 50 ? 80 : 40), 0.8));
    for (size_t i = 0; i < marks->count; i++) {
        double x = field_x(field, marks->x[i]), y = field_y(field, marks->y[i]);
        if (isnan(x + y))
            continue;
        pen_colour(field->cairo, colour_of(marks, i, marks->strong ? group_colour(1, INK) : INK),
                   marks->strong        ? 1
                   : marks->count > 300 ? 0.5
                                        : 0.8);
        pen_marker(field->cairo, marks_group(marks, i), x, y, radius);
        claim(field, (Frame){x - radius, y - radius, 2 * radius, 2 * radius}, true);
    }
}

static void draw_line(Field *field, const Marks *marks) {
    for (size_t i = 0; i < marks->count; i++) {
        double x = field_x(field, marks->x[i]), y = field_y(field, marks->y[i]);
        if (isnan(x + y))
            cairo_new_sub_path(field->cairo);
        else
            cairo_line_to(field->cairo, x, y);
    }
    pen_colour(field->cairo, marks->count ? colour_of(marks, 0, group_colour(0, INK)) : INK, 1);
    pen_stroke(field->cairo, marks->guide || !marks->count ? DOTTED : marks_group(marks, 0),
               marks->guide ? 0.6 : 1.3);
}

static void draw_band(Field *field, const Marks *marks) {
    for (size_t step = 0; step < 2 * marks->count; step++) {
        size_t i = step < marks->count ? step : 2 * marks->count - 1 - step;
        double x = field_x(field, marks->x[i]),
               y = field_y(field, step < marks->count ? marks->y[i] : marks->y2[i]);
        if (!isnan(x + y))
            cairo_line_to(field->cairo, x, y);
    }
    pen_colour(field->cairo, marks->count ? colour_of(marks, 0, group_colour(0, INK)) : INK, 0.16);
    cairo_fill(field->cairo);
}

static void draw_segments(Field *field, const Marks *marks) {
    enum { HEAD = 5, SHAFT_STEPS = 64 }; /* labels keep off an arrow's shaft */
    for (size_t i = 0; i < marks->count; i++) {
        double x = field_x(field, marks->x[i]), y = field_y(field, marks->y[i]);
        double x2 = field_x(field, marks->x2[i]), y2 = field_y(field, marks->y2[i]);
        if (isnan(x + y + x2 + y2))
            continue;
        pen_line(field->cairo, x, y, x2, y2);
        for (int side = -1; marks->kind == MARK_ARROWS && side <= 1; side += 2) {
            double angle = atan2(y2 - y, x2 - x) + 0.4 * side;
            pen_line(field->cairo, x, y, x + HEAD * cos(angle), y + HEAD * sin(angle));
        }
        for (int step = 0; marks->kind == MARK_ARROWS && step < SHAFT_STEPS; step++)
            claim(field, (Frame){x + (x2 - x) * step / SHAFT_STEPS, y + (y2 - y) * step / SHAFT_STEPS, 0, 0},
                  true);
        pen_colour(field->cairo, colour_of(marks, i, INK), 1);
        pen_stroke(field->cairo, NO_GROUP, 0.8);
    }
}

static void draw_rules(Field *field, const Marks *marks) {
    Frame frame = field->frame;
    for (size_t i = 0; marks->y && i < marks->count; i++)
        pen_line(field->cairo, frame.left, field_y(field, marks->y[i]), frame.left + frame.width,
                 field_y(field, marks->y[i]));
    for (size_t i = 0; marks->x && i < marks->count; i++)
        pen_line(field->cairo, field_x(field, marks->x[i]), frame.top, field_x(field, marks->x[i]),
                 frame.top + frame.height);
    pen_colour(field->cairo, FAINT_INK, 1);
    pen_stroke(field->cairo, DOTTED, 0.6);
}

static void draw_block(const Field *field, Colour colour, double x, double y, double x2, double y2) {
    if (isnan(x + y + x2 + y2))
        return;
    cairo_rectangle(field->cairo, x, y, x2 - x, y2 - y);
    pen_colour(field->cairo, colour, 0.4);
    cairo_fill_preserve(field->cairo);
    pen_colour(field->cairo, colour, 1);
    pen_stroke(field->cairo, NO_GROUP, 0.6);
}

static void draw_rectangles(Field *field, const Marks *marks) {
    for (size_t i = 0; i < marks->count; i++)
        if (marks->y[i] != marks->y2[i])
            draw_block(field, colour_of(marks, i, group_colour(0, INK)), field_x(field, marks->x[i]),
                       field_y(field, marks->y[i]), field_x(field, marks->x2[i]),
                       field_y(field, marks->y2[i]));
}

/* Half the thickness of a bar or a box. */
static double half_slot(const Field *field) {
    return MIN(0.33 / fabs(field->y.unit), 18);
}

static void draw_bars(Field *field, const Marks *marks) {
    for (size_t i = 0; i < marks->count; i++) {
        double y = field_y(field, marks->y[i]);
        if (cell_at(field, field->frame.left, y))
            draw_block(field, colour_of(marks, i, group_colour(0, INK)), field->frame.left,
                       y - half_slot(field), field_x(field, marks->x[i]), y + half_slot(field));
    }
}

static void draw_boxes(Field *field, const Marks *marks) {
    double half = half_slot(field);
    for (size_t i = 0; i < marks->count; i++) {
        Box box = marks->boxes[i];
        double y = field_y(field, marks->y[i]), q1 = field_x(field, box.q1), q3 = field_x(field, box.q3);
        if (isnan(q1 + q3) || !cell_at(field, field->frame.left, y))
            continue;
        draw_block(field, colour_of(marks, i, group_colour(0, INK)), q1, y - half, q3, y + half);
        for (int side = 0; side < 2; side++) {
            double end = field_x(field, side ? box.high : box.low);
            pen_line(field->cairo, side ? q3 : q1, y, end, y);
            pen_line(field->cairo, end, y - half / 2, end, y + half / 2);
        }
        pen_stroke(field->cairo, NO_GROUP, 0.8);
        pen_line(field->cairo, field_x(field, box.median), y - half, field_x(field, box.median), y + half);
        pen_stroke(field->cairo, NO_GROUP, 1.8);
    }
}

/* In the first clear place round its point, the nearer rings first; a far one gets a leader. A label that
 * finds no place is left out. */
static void place_label(const Field *field, const char *text, double x, double y, int farthest) {
    static const int sides[][2] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}};
    Lettering lettering = {LABEL_SIZE, .room = field->frame.width / 2};
    double width = pen_text_width(field->cairo, text, lettering);
    for (int gap = 4; gap <= farthest; gap += 6)
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
            int right = sides[side][0], down = sides[side][1];
            Frame box = {x + right * (gap + width / 2) - width / 2,
                         y + down * (gap + LABEL_SIZE / 2.0) - LABEL_SIZE / 2.0, width, LABEL_SIZE};
            if (!claim(field, box, false))
                continue;
            claim(field, box, true);
            pen_text(field->cairo, text, box.left, box.top + LABEL_SIZE / 2.0, lettering);
            if (gap > NEAR_LABEL) {
                pen_line(field->cairo, x, y, x + right * (gap - 1), y + down * (gap - 1));
                pen_stroke(field->cairo, NO_GROUP, 0.3);
            }
            return;
        }
}

static void draw_labels(const Field *field, const Marks *marks) {
    enum { MOST_TRIED = 2000 };
    for (size_t i = 0; i < MIN(marks->count, MOST_TRIED); i++) {
        NumberText buffer;
        const char *text = value_label(column_value(marks->labels, i), &buffer);
        double x = field_x(field, marks->x[i]), y = field_y(field, marks->y[i]);
        pen_colour(field->cairo, group_colour(marks_group(marks, i), INK), 1);
        if (text && !isnan(x + y))
            place_label(field, text, x, y,
                        marks->landmarks || marks->kind == MARK_ARROWS ? FAR_LABEL : NEAR_LABEL + 6);
    }
}

void field_draw_marks(Field *field, const Panel *panel) {
    static void (*const painters[])(Field *, const Marks *) = {
        [MARK_POINTS] = draw_points,     [MARK_LINE] = draw_line,       [MARK_BAND] = draw_band,
        [MARK_SEGMENTS] = draw_segments, [MARK_ARROWS] = draw_segments, [MARK_RECTANGLES] = draw_rectangles,
        [MARK_BARS] = draw_bars,         [MARK_BOXES] = draw_boxes,     [MARK_RULES] = draw_rules};
    field->taken = arena_make(field->arena, bool, (size_t)field->x.length *(size_t)field->y.length);
    cairo_save(field->cairo);
    cairo_rectangle(field->cairo, field->frame.left, field->frame.top, field->frame.width,
                    field->frame.height);
    cairo_clip(field->cairo);
    for (size_t i = 0; i < panel->mark_count; i++)
        if (painters[panel->marks[i].kind])
            painters[panel->marks[i].kind](field, &panel->marks[i]);
    for (int strong = 1; strong >= 0; strong--)
        for (size_t i = 0; i < panel->mark_count; i++)
            if (panel->marks[i].labels && panel->marks[i].strong == strong)
                draw_labels(field, &panel->marks[i]);
    cairo_restore(field->cairo);
}
