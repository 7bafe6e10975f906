/* A panel's axes, and the room that they leave for its marks. */
#include "render/print/field.h"

enum { TICK = 3, GAP = 3, LINE = TEXT_SIZE + 4 };

static Lettering tick_lettering(Frame frame) {
    return (Lettering){frame.width < 160 ? LABEL_SIZE - 1 : TEXT_SIZE - 1, .room = frame.width / 3};
}

static bool has_labels(const Panel *panel) {
    bool any = false;
    for (size_t i = 0; i < panel->mark_count; i++)
        any |= panel->marks[i].labels != NULL;
    return any;
}

/* Fits the axes to the frame's height, and to the width that the labels of the upright one leave. */
static void fit_field(Field *field, const Panel *panel, Frame frame, Lettering ticks) {
    int margin = has_labels(panel) ? 16 : 6;
    Room up = {MAX((int)frame.height, 2), .margin = 6, .spacing = 20, .widest_slot = INT_MAX,
               .upright = true};
    field->y = ruler_fit(field->arena, &panel->y, up);
    if (panel->y.hidden)
        field->y.ticks.count = 0;
    double labels = 0;
    for (size_t i = 0; i < field->y.ticks.count; i++)
        labels = fmax(labels, pen_text_width(field->cairo, field->y.ticks.at[i].label, ticks));
    double left = (panel->y.label ? LINE : 0) + labels + TICK + GAP + (panel->equal_scales ? ticks.size : 0);
    Room across = {MAX((int)(frame.width - left), 2), margin, .spacing = 14, .per_char = 0.62 * ticks.size,
                   .widest_slot = INT_MAX};
    field->x = ruler_fit(field->arena, &panel->x, across);
    if (panel->equal_scales) {
        double unit = MAX(field->x.unit, field->y.unit);
        field->x = ruler_with_unit(field->arena, &panel->x, across, unit);
        field->y = panel->y.hidden ? field->y : ruler_with_unit(field->arena, &panel->y, up, unit);
    }
    field->frame =
        (Frame){frame.left + left, frame.top + up.length - field->y.length, field->x.length, field->y.length};
}

static void draw_axes(const Field *field, Lettering ticks, bool x_labels) {
    cairo_t *cairo = field->cairo;
    Frame frame = field->frame;
    double bottom = frame.top + frame.height, right = frame.left + frame.width, last = INFINITY;
    pen_colour(cairo, INK, 1);
    pen_line(cairo, frame.left, field->y.axis->hidden ? bottom : frame.top, frame.left, bottom);
    cairo_line_to(cairo, right, bottom);
    pen_stroke(cairo, NO_GROUP, 0.6);
    ticks.anchor = 1;
    for (size_t i = 0; i < field->y.ticks.count; i++) {
        double y = field_y(field, field->y.ticks.at[i].value);
        if (y < frame.top - 0.5 || y > bottom + 0.5 || fabs(y - last) < ticks.size)
            continue;
        pen_line(cairo, frame.left - TICK, y, frame.left, y);
        pen_stroke(cairo, NO_GROUP, 0.6);
        pen_text(cairo, field->y.ticks.at[i].label, frame.left - TICK - GAP, last = y, ticks);
    }
    ticks.anchor = 0.5;
    ticks.room = field->x.axis->scale == SCALE_CATEGORY ? MAX(1 / field->x.unit - GAP, 3 * ticks.size) : 0;
    last = -INFINITY;
    for (size_t i = 0; i < field->x.ticks.count; i++) {
        double x = field_x(field, field->x.ticks.at[i].value);
        if (x < frame.left - 0.5 || x > right + 0.5 || x - last < ticks.room)
            continue;
        pen_line(cairo, x, bottom, last = x, bottom + TICK);
        pen_stroke(cairo, NO_GROUP, 0.6);
        pen_text(cairo, x_labels ? field->x.ticks.at[i].label : NULL, x, bottom + TICK + GAP + ticks.size / 2,
                 ticks);
    }
}

void print_panel(cairo_t *cairo, const Panel *panel, Frame frame, bool x_labels) {
    g_autoptr(Arena) arena = arena_new();
    Field field = {cairo, arena};
    Lettering ticks = tick_lettering(frame);
    double head = panel->title ? LINE : 0, foot = TICK + (x_labels ? LINE + (panel->x.label ? LINE : 0) : 0);
    fit_field(&field, panel, (Frame){frame.left, frame.top + head, frame.width, frame.height - head - foot},
              ticks);
    field_draw_marks(&field, panel);
    draw_axes(&field, ticks, x_labels);
    Frame inner = field.frame;
    Lettering name = {ticks.size + 1, 0.5, inner.width};
    double middle = inner.left + inner.width / 2;
    pen_text(cairo, x_labels ? ruler_title(arena, &field.x) : NULL, middle,
             frame.top + frame.height - name.size / 2, name);
    pen_text(cairo, ruler_title(arena, &field.y), frame.left + name.size / 2, inner.top + inner.height / 2,
             (Lettering){name.size, 0.5, frame.height, .upright = true});
    name.bold = true;
    pen_text(cairo, panel->title, middle, frame.top + name.size / 2, name);
}
