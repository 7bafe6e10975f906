/* Drawing a panel's marks in character cells. */
#pragma once

#include "render/figure_canvas.h"
#include "render/figure_ruler.h"

enum { SHADE_COUNT = 4 };

/* A point or an arrow's head on a map, and the cell that it was given. */
typedef struct {
    int column, row;
    const char *label;
    int32_t group;
    bool vital; /* a row or an arrow, whose label is the last to be left out */
    int side;   /* of a line: 1 puts its label above, as for the first set, and -1 below */
} Landmark;

/* What was drawn of a sheet. */
typedef struct {
    Part shown;
    size_t fewest_down, fewest_across; /* to show fewer than these would bring out no more */
    bool flows;                        /* the rows run across the page and then down it, like words */
} Sight;

/* The area inside a panel's axes. */
typedef struct {
    Canvas canvas;
    Ruler x, y;
    Landmark *landmarks;
    size_t landmark_count;
    /* What the reader must be told, once it is drawn: */
    size_t shade_from[SHADE_COUNT]; /* the fewest points that each shade stands for; 0 if none is used */
    size_t labels_left_out;
    Sight sight;
} Area;

Symbol group_marker(int32_t group);
Symbol shade_symbol(size_t shade);

/* `plain` is for a mark in no group. */
static inline Style group_style(int32_t group, Style plain) {
    return group == NO_GROUP ? plain : (Style)(STYLE_SERIES + group % SERIES_COUNT);
}

void draw_points(Area *area, const Marks *marks);

/* Lines, bands, segments, arrows and rules. */
void draw_line(Area *area, const Marks *marks);
void draw_band(Area *area, const Marks *marks);
void draw_segments(Area *area, const Marks *marks);
void draw_joined(Area *area, const Marks *marks);
void draw_rules(Area *area, const Marks *marks);

void draw_rectangles(Area *area, const Marks *marks);
void draw_bars(Area *area, const Marks *marks);
void draw_boxes(Area *area, const Marks *marks);

/* After all else. A label covers no point and no other label, and is left out if it would have to. */
void draw_labels(Area *area, const Marks *marks);

/* In place of draw_points and draw_labels, for marks that are `landmarks`. Arrows are drawn first. */
void draw_landmarks(Area *area, const Marks *marks);
void label_landmarks(Area *area);

/* The dot that holds a place, where a cell has `dots` of them. */
static inline int dot_of(double place, int dots) {
    return cell_of((place + 0.5) * dots - 0.5);
}
