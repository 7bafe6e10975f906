/* Lays an axis along a row or a column of cells, which may be characters or pixels. Cell i has its middle at
 * i, and the line of the other axis is at -1. */
#pragma once

#include "plot/ticks.h"

typedef struct {
    int length;      /* in cells */
    int margin;      /* to keep clear at each end */
    int spacing;     /* the least from tick to tick; */
    double per_char; /* and more for each character of a label, where labels stand side by side */
    int widest_slot; /* for a category */
    bool upright;
} Room;

typedef struct {
    const Axis *axis;
    int length;          /* which may be less than the room */
    double value, place; /* one value, in even units, and where it is */
    double unit;         /* even units in a cell */
    Ticks ticks;
} Ruler;

/* Where it can, it puts ticks in the very middle of cells, and so at equal distances. Categories that find no
 * room have no tick. */
Ruler ruler_fit(Arena *arena, const Axis *axis, Room room);

/* The axis about the middle of its range, with `unit` in each cell: for maps. */
Ruler ruler_with_unit(Arena *arena, const Axis *axis, Room room, double unit);

/* The axis's label, with what a reader must know of its scale; NULL if it has none. */
const char *ruler_title(Arena *arena, const Ruler *ruler);

/* Refits two rulers to one scale, where a cell is `tallness` times as high as it is wide, with one step from
 * tick to tick. The upright one is cut to what its range needs. */
void rulers_fit_map(Arena *arena, Ruler *x, Room across, Ruler *y, Room up, double tallness);

static inline double ruler_place(const Ruler *ruler, double value) {
    double even = scale_forward(ruler->axis->scale, value);
    return ruler->place + (even / 2 - ruler->value / 2) / ruler->unit * 2;
}

/* The cell that holds a place; far ones and missing ones give a cell that is on no page. */
static inline int cell_of(double place) {
    enum { FAR = 1 << 20 };
    return place > FAR ? FAR : place > -FAR ? (int)(place + (FAR + 0.5 + 1e-7)) - FAR : -FAR;
}

static inline int ruler_cell(const Ruler *ruler, double value) {
    return cell_of(ruler_place(ruler, value));
}
