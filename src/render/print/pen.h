/* Drawing on a page, in points, with y running down. */
#pragma once

#include "result/figure.h"

#include <cairo.h>

typedef struct {
    double left, top, width, height;
} Frame;

typedef struct {
    double red, green, blue;
} Colour;

#define INK ((Colour){0.1, 0.1, 0.1})
#define FAINT_INK ((Colour){0.55, 0.55, 0.55})

enum { TEXT_SIZE = 9, LABEL_SIZE = 7, TITLE_SIZE = 11 };

/* Okabe and Ito's colours, which readers with any common colour blindness tell apart. `plain` is for no
 * group. */
Colour group_colour(int32_t group, Colour plain);

void pen_colour(cairo_t *cairo, Colour colour, double opacity);
/* Each group has its own dashes too, for print in grey. */
enum { DOTTED = 2 };
void pen_stroke(cairo_t *cairo, int32_t group, double width);
void pen_line(cairo_t *cairo, double x, double y, double x2, double y2);
/* A shape for each group, filled or open. */
void pen_marker(cairo_t *cairo, int32_t group, double x, double y, double radius);

typedef struct {
    double size;
    double anchor; /* 0 if x is its start, 0.5 its middle, 1 its end */
    double room;   /* it is cut to this width; 0 for any */
    bool bold, upright;
} Lettering;

/* `y` is the middle of the letters' height. NULL is no text. */
void pen_text(cairo_t *cairo, const char *text, double x, double y, Lettering lettering);
double pen_text_width(cairo_t *cairo, const char *text, Lettering lettering);
