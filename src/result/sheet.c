#include "result/sheet.h"

double sheet_block_share(const Sheet *sheet, size_t down, size_t across, size_t band, size_t column_band) {
    size_t first = sheet_band_start(sheet->part.down, down, band),
           end = sheet_band_start(sheet->part.down, down, band + 1);
    double sum = 0, count = 0;
    for (size_t j = sheet_band_start(sheet->part.across, across, column_band);
         j < sheet_band_start(sheet->part.across, across, column_band + 1); j++)
        for (size_t row = first; row < end; row++) {
            double share = sheet_share(sheet, row, j);
            sum += isnan(share) ? 0 : share;
            count += !isnan(share);
        }
    return sum / count;
}

typedef struct {
    Arena *arena;
    double *x, *y;
    size_t count;
} Path;

static void line_to(Path *path, double x, double y) {
    size_t count = path->count;
    *arena_push(path->arena, path->x, count) = x;
    *arena_push(path->arena, path->y, path->count) = y;
}

static void move_to(Path *path, double x, double y) {
    line_to(path, NAN, NAN);
    line_to(path, x, y);
}

static void ellipse(Path *path, double x, double y, double half_width, double half_height) {
    enum { STEPS = 40 };
    move_to(path, x + half_width, y);
    for (int step = 1; step <= STEPS; step++)
        line_to(path, x + half_width * cos(2 * G_PI * step / STEPS),
                y + half_height * sin(2 * G_PI * step / STEPS));
}

static double between(double low, double high, double share) {
    return low + (high - low) * share;
}

/* The least value still has a short ray, so that a star keeps its shape. */
static void draw_star(const Sheet *sheet, size_t row, Path *outline, Path *spokes) {
    for (size_t step = 0; step <= sheet->count; step++) {
        size_t j = step % sheet->count;
        double angle = 2 * G_PI * (double)j / (double)sheet->count;
        double length = between(0.2, 1, sheet_share(sheet, row, j));
        line_to(outline, length * sin(angle), length * cos(angle));
        move_to(spokes, 0, 0);
        line_to(spokes, length * sin(angle), length * cos(angle));
    }
}

/* One side of a face whose half axes are `width` and `height`. */
static void draw_side(Path *path, const double *features, double width, double height, int side) {
    double eye_x = side * width * between(0.3, 0.5, features[FACE_EYE_GAP]), eye_y = 0.2 * height;
    double eye = between(0.03, 0.13, features[FACE_EYES]), slant = between(-0.08, 0.08, features[FACE_BROWS]);
    ellipse(path, eye_x, eye_y, eye, eye);
    move_to(path, eye_x - side * 0.12, eye_y + 0.27 + slant);
    line_to(path, eye_x + side * 0.1, eye_y + 0.27 - slant);
    double ear = between(0.02, 0.16, features[FACE_EARS]);
    move_to(path, side * width, ear);
    line_to(path, side * (width + ear), ear / 2);
    line_to(path, side * (width + ear), -ear / 2);
    line_to(path, side * width, -ear);
    double nose = between(-0.05, -0.28, features[FACE_NOSE]) * height;
    move_to(path, 0, 0.08 * height);
    line_to(path, 0, nose);
    line_to(path, side * between(0, 0.16, features[FACE_NOSTRILS]), nose);
    for (int strand = 0; strand < 3; strand++) {
        double angle = side * (0.12 + 0.24 * strand), reach = between(0, 0.2, features[FACE_HAIR]);
        move_to(path, width * sin(angle), height * cos(angle));
        line_to(path, (width + reach) * sin(angle), (height + reach) * cos(angle));
    }
}

static void draw_face(const Sheet *sheet, size_t row, Path *path) {
    enum { MOUTH_STEPS = 8 };
    double features[FACE_FEATURES];
    for (FaceFeature feature = 0; feature < FACE_FEATURES; feature++)
        features[feature] = sheet_feature(sheet, row, feature);
    double width = between(0.58, 0.84, features[FACE_WIDTH]),
           height = between(0.7, 0.9, features[FACE_HEIGHT]);
    ellipse(path, 0, 0, width, height);
    draw_side(path, features, width, height, -1);
    draw_side(path, features, width, height, 1);
    double half = between(0.25, 0.5, features[FACE_MOUTH]) * width,
           bend = between(-0.2, 0.2, features[FACE_SMILE]);
    line_to(path, NAN, NAN);
    for (int step = -MOUTH_STEPS; step <= MOUTH_STEPS; step++) {
        double along = (double)step / MOUTH_STEPS;
        line_to(path, half * along, -0.55 * height + bend * (along * along - 0.5));
    }
    for (size_t i = 0; i < path->count; i++) /* the hair needs more room than the chin */
        path->y[i] -= 0.1;
}

Glyph sheet_glyph(Arena *arena, const Sheet *sheet, size_t row) {
    Path outline = {arena}, spokes = {arena};
    if (sheet->kind == SHEET_STARS)
        draw_star(sheet, row, &outline, &spokes);
    else
        draw_face(sheet, row, &outline);
    return (Glyph){{MARK_LINE, outline.count, outline.x, outline.y,
                    .groups = sheet->groups ? sheet->groups + row : NULL, .one_group = true},
                   {MARK_LINE, spokes.count, spokes.x, spokes.y, .guide = true}};
}
