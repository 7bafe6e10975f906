/* A figure is data: marks and axes in the data's own units. It knows nothing of cells or pixels, and lives,
 * with all that it points to, in the arena of its result. To zoom, draw a copy with other ranges. */
#pragma once

#include "base/parallel.h"
#include "result/result.h"

typedef struct {
    double low, high;
} Extent;

#define EMPTY_EXTENT ((Extent){INFINITY, -INFINITY})

/* Of the finite values. */
Extent extent_of(const double *values, size_t count);

typedef enum { SCALE_LINEAR, SCALE_LOG, SCALE_DATE, SCALE_CATEGORY } Scale;

typedef struct {
    const char *label;
    Scale scale;
    const Levels *categories; /* category i stands at i; they run from the left, or from the top */
    Extent range;             /* grows with the marks, unless it is fixed */
    bool fixed;               /* nothing outside the range is shown */
    bool from_zero;           /* bars stand on the other axis */
    bool whole;               /* ticks are whole numbers */
    bool hidden;              /* it measures nothing, and only gives labels room */
    size_t bins;              /* the range is cut into so many equal parts, which should look equal */
} Axis;

typedef enum {
    MARK_POINTS,     /* at (x, y) */
    MARK_LABELS,     /* beside (x, y), without a point */
    MARK_LINE,       /* through (x, y) in order; a missing value breaks it */
    MARK_BAND,       /* between the lines (x, y) and (x, y2) */
    MARK_SEGMENTS,   /* from (x, y) to (x2, y2) */
    MARK_ARROWS,     /* the same, with a head at (x, y) */
    MARK_RECTANGLES, /* filled, from the lower left corner (x, y) to (x2, y2) */
    MARK_BARS,       /* from 0 across to x, for the category y */
    MARK_BOXES,      /* `boxes` across, for the category y */
    MARK_RULES,      /* right across the panel at each y, or up it at each x */
} MarkKind;

typedef struct {
    double low, q1, median, q3, high;
} Box;

enum { NO_GROUP = -1 };

/* Marks of one kind. Each array that the kind uses has `count` elements. */
typedef struct {
    MarkKind kind;
    size_t count;
    const double *x, *y, *x2, *y2;
    const Box *boxes;
    const int32_t *groups; /* codes of the figure's groups; NULL if they have none */
    bool one_group;        /* `groups` has one element, for all */
    const Column *labels;  /* each is written beside its (x, y) where there is room; may be NULL */
    const Rows *rows;      /* each one's position in the figure's table; NULL if they are not rows */
    bool guide;            /* for reference: drawn faintly, and given no room of its own */
    bool strong;           /* stands out from other marks, and its labels are placed first */
    bool landmarks; /* of a map: none may hide another, and a label may stand off on a leader to find room */
    bool joined;    /* segments that are level or upright, and meet, as in a tree */
} Marks;

/* Some of the rows and columns of a sheet, or of the leaves of a tree. */
typedef struct {
    Range down, across;
} Part;

typedef struct {
    const char *title;
    Axis x, y;
    bool equal_scales; /* a map: one unit is as long on both axes */
    Marks *marks;
    size_t mark_count;
    const struct Mosaic *mosaic;   /* in place of axes and marks; may be NULL */
    const struct Sheet *sheet;     /* the same */
    const struct Dendrogram *tree; /* that the marks show, to draw it again with other leaves; may be NULL */
} Panel;

struct Figure {
    const char *title;
    const char *caption;  /* says what lines and bands stand for */
    const char *legend;   /* what the groups are, or empty; NULL if they need no legend */
    const Levels *groups; /* each has its own marker and colour */
    const Table *table;   /* where the points' rows are; its origin and ids find them in other tables */
    Panel *panels;        /* row by row */
    size_t panel_count, panel_columns;
    bool shared_axes;     /* all panels have the same, so only the lowest need label the x axis */
    size_t width, height; /* asked for, in character cells; 0 leaves it to the page */
};

/* With empty panels, and linear axes. */
Panel *figure_set_panels(Arena *arena, Figure *figure, size_t count, size_t columns);

static inline size_t figure_panel_rows(const Figure *figure) {
    return (figure->panel_count + figure->panel_columns - 1) / figure->panel_columns;
}

/* Widens the axes to hold the marks, so set their scales first. The arrays are not copied. */
void panel_add(Arena *arena, Panel *panel, Marks marks);

/* Widens the range to hold those of the values that the axis can show. */
void axis_include(Axis *axis, const double *values, size_t count);

/* Whether the first panel does, so that the group's key in the legend is an arrow. */
bool figure_draws_as_arrows(const Figure *figure, int32_t group);

/* Gives every panel the ranges that hold them all. */
void figure_share_ranges(Figure *figure);

/* Whether a value has a place on the axis, within any limits. */
static inline bool axis_shows(const Axis *axis, double value) {
    return axis->fixed ? value >= axis->range.low && value <= axis->range.high
                       : isfinite(value) && (axis->scale != SCALE_LOG || value > 0);
}

/* To and from the units in which the axis is even. */
static inline double scale_forward(Scale scale, double value) {
    return scale == SCALE_LOG ? log10(value) : value;
}

static inline double scale_back(Scale scale, double value) {
    return scale == SCALE_LOG ? pow(10, value) : value;
}

static inline int32_t marks_group(const Marks *marks, size_t index) {
    return marks->groups ? marks->groups[marks->one_group ? 0 : index] : NO_GROUP;
}
