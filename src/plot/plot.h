/* Building a figure. Each kind of plot is a function of a Plot, which it draws on, and of some Cases. */
#pragma once

#include "result/figure.h"

typedef struct {
    const char *name;
    const Column *column; /* NULL if there is none */
} Variate;

/* What is plotted: columns of one length, which last as long as the result. */
typedef struct {
    size_t count;
    Variate x, y;
    Variate group; /* a factor */
    const Column *labels;
    const Column *weights;
    const Column *extra; /* more numbers, which a kind wants kept in step with the rest */
    const Rows *rows;    /* in the figure's table; NULL if the cases are not rows */
} Cases;

/* What the user asked of an axis. */
typedef struct {
    const char *label;
    bool log, limited;
    Extent limits;
} AxisWish;

enum { CURVE_POINTS = 201 };

typedef enum { SMOOTH_NONE, SMOOTH_LINE, SMOOTH_LOESS } Smooth;

typedef struct {
    Context *ctx;
    Result *result;
    Arena *arena;   /* the result's */
    Arena *scratch; /* lasts until the figure is built */
    Figure *figure;
    AxisWish x, y;
    Smooth smooth;
    size_t bins; /* 0 leaves it to the kind */
    double level;
    bool label_all; /* the labels were asked for, so they are drawn however many there are */
} Plot;

/* Leaves out the cases that cannot be drawn, and says so; refuses if none is left. */
bool cases_complete(Plot *plot, Cases *cases);
/* Narrows the cases to some of them. */
bool cases_take(Plot *plot, Cases *cases, const Rows *picked);

/* The positions of the cases of each group: those of group g are from `starts[g]` to before `starts[g + 1]`.
 * Cases without groups are one group. */
typedef struct {
    size_t count;
    const size_t *starts;
    const Rows *order;
} Split;

static inline size_t split_size(const Split *split, size_t group) {
    return split->starts[group + 1] - split->starts[group];
}

bool split_by(Plot *plot, const Column *factor, size_t cases, Split *split);
/* The values in the order of the split, in the scratch arena. */
double *split_values(Plot *plot, const Split *split, const double *values);

/* A new column of numbers in the result's arena, and its cells to fill. */
double *plot_numbers(Plot *plot, size_t count, Variate *variate);
/* A copy in the result's arena, for a few coordinates. */
const double *plot_keep(Plot *plot, const double *values, size_t count);
#define COORDINATES(plot, ...)                                                                               \
    plot_keep(plot, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/* The variate's places along its axis: its numbers, or its codes. */
const double *plot_places(Plot *plot, Variate variate);

/* Refuses a variate that is not numbers (or dates), naming the kind that needs them and the way out. */
bool plot_needs_numbers(Plot *plot, Variate variate, const char *kind, const char *way_out);
/* Makes the variate a factor of the levels that occur. */
bool plot_as_factor(Plot *plot, Variate *variate);
/* A factor with a level for each combination of the columns that occurs. */
bool plot_cross(Plot *plot, const Table *keys, Variate *crossed);

/* Sets up an axis for a variate, as the user wishes; `letter` is what the options call it. */
bool plot_axis(Plot *plot, Axis *axis, char letter, Variate variate);
/* One panel with axes for the cases, and a legend for their groups. */
Panel *plot_panel(Plot *plot, const Cases *cases);
/* The same with x running down the page and y across, which suits categories. */
Panel *plot_panel_sideways(Plot *plot, const Cases *cases);

/* Draws the cases as points, which become the table `points`. */
bool plot_points(Plot *plot, Panel *panel, const Cases *cases, bool strong);
/* The same marks, for the caller to add. */
bool plot_point_marks(Plot *plot, const Cases *cases, Marks *points);
/* Gives the result the table `points`: those of the cases that are within the limits. */
bool plot_report(Plot *plot, const Cases *cases);
void plot_note_outside(Plot *plot, size_t rows);

/* For marks that all belong to one of the figure's groups, or to NO_GROUP. */
const int32_t *plot_one_group(Plot *plot, int32_t group);
/* A group's line has its name at the end, so that it can be told without colour. */
bool plot_add_curve(Plot *plot, Panel *panel, const double *x, const double *y, size_t count, int32_t group);
/* Adds a sentence to the caption. */
void plot_caption(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);
