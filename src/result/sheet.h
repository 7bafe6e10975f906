/* A sheet shows many columns at once, in a layout that depends on the room: each against each, as shaded
 * cells, or as a small picture of each row. */
#pragma once

#include "result/figure.h"

typedef enum { SHEET_PAIRS, SHEET_HEATMAP, SHEET_STARS, SHEET_FACES } SheetKind;

typedef struct Sheet {
    SheetKind kind;
    size_t rows, count;
    const char *const *names;     /* of the columns */
    const double *const *columns; /* finite, or missing; only pairs and heatmaps have those */
    const Extent *ranges;
    const double *correlations; /* for pairs; count by count */
    const Column *labels;       /* of the rows */
    const int32_t *groups;      /* NULL if they have none */
    const char *const *key;     /* phrases that say how to read it */
    size_t key_count;
    Part part; /* to be drawn: all of it, but in a copy that is zoomed or panned */
} Sheet;

/* Pairs have the columns down the side too. */
static inline Part sheet_whole(const Sheet *sheet) {
    return (Part){{0, sheet->kind == SHEET_PAIRS ? sheet->count : sheet->rows}, {0, sheet->count}};
}

static inline const char *sheet_label(const Sheet *sheet, size_t row, NumberText *buffer) {
    return value_label(column_value(sheet->labels, row), buffer);
}

static inline int32_t sheet_group(const Sheet *sheet, size_t row) {
    return sheet->groups ? sheet->groups[row] : NO_GROUP;
}

/* Where a value lies in its column's range, from 0 to 1. A constant column is at 0 if it is 0, else midway.
 */
static inline double sheet_share(const Sheet *sheet, size_t row, size_t column) {
    Extent range = sheet->ranges[column];
    double value = sheet->columns[column][row];
    return range.low < range.high ? (value / 2 - range.low / 2) / (range.high / 2 - range.low / 2)
           : isnan(value)         ? value
                                  : 0.5 * (value != 0);
}

/* Where the rows or columns are too many to show singly, they are cut into bands. This starts one. */
static inline size_t sheet_band_start(Range range, size_t bands, size_t band) {
    return range.start + (range.end - range.start) * band / bands;
}

/* The mean share in one of `down` by `across` blocks; NaN if all of it is missing. */
double sheet_block_share(const Sheet *sheet, size_t down, size_t across, size_t band, size_t column_band);

/* The features of a face (Chernoff 1973), in the order in which columns take them. */
typedef enum {
    FACE_WIDTH,
    FACE_SMILE,
    FACE_EYES,
    FACE_BROWS,
    FACE_HEIGHT,
    FACE_HAIR,
    FACE_NOSE,
    FACE_MOUTH,
    FACE_EYE_GAP,
    FACE_EARS,
    FACE_NOSTRILS,
    FACE_FEATURES,
} FaceFeature;

/* A feature that has no column is middling. */
static inline double sheet_feature(const Sheet *sheet, size_t row, FaceFeature feature) {
    return feature < sheet->count ? sheet_share(sheet, row, feature) : 0.5;
}

/* A row's star or face, as lines within -1 and 1 both ways; and a star's spokes, which are guides. */
typedef struct {
    Marks outline, spokes;
} Glyph;

Glyph sheet_glyph(Arena *arena, const Sheet *sheet, size_t row);
