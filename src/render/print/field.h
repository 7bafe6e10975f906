/* The area inside a panel's axes, and drawing marks there. */
#pragma once

#include "render/figure_ruler.h"
#include "render/print/pen.h"

typedef struct {
    cairo_t *cairo;
    Arena *arena;
    Frame frame;
    Ruler x, y;  /* in cells of one point */
    bool *taken; /* the cells that a point or a label covers */
} Field;

/* Far places are brought near enough for cairo's fixed-point numbers. */
static inline double field_x(const Field *field, double value) {
    double place = ruler_place(&field->x, value);
    return field->frame.left + 1 + CLAMP(place, -1e5, 1e5);
}

static inline double field_y(const Field *field, double value) {
    double place = ruler_place(&field->y, value);
    return field->frame.top + field->frame.height - 1 - CLAMP(place, -1e5, 1e5);
}

void field_draw_marks(Field *field, const Panel *panel);

/* Where a panel stands among others that share its axes, it may do without their labels. */
void print_panel(cairo_t *cairo, const Panel *panel, Frame frame, bool x_labels);

void print_mosaic(cairo_t *cairo, const struct Mosaic *mosaic, Frame frame);
void print_sheet(cairo_t *cairo, const struct Sheet *sheet, Frame frame);
