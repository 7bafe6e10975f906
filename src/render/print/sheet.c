/* Sheets in print. */
#include "result/sheet.h"
#include "render/print/field.h"

enum { LINE = LABEL_SIZE + 4, INSET = 3, MOST_BANDS = 400 };

static Ruler bare_ruler(double length, Extent range) {
    static const Axis plain = {0};
    if (range.low == range.high)
        return (Ruler){&plain, MAX((int)length, 1), range.low, length / 2, 1};
    return (Ruler){&plain, MAX((int)length, 1), range.low, INSET, extent_part(range, length - 2 * INSET - 2)};
}

static void draw_bare(cairo_t *cairo, Frame frame, Extent x, Extent y, Marks *marks, size_t count) {
    g_autoptr(Arena) arena = arena_new();
    Field field = {cairo, arena, frame, bare_ruler(frame.width, x), bare_ruler(frame.height, y)};
    field_draw_marks(&field, &(Panel){.marks = marks, .mark_count = count});
}

static void print_box(cairo_t *cairo, const Sheet *sheet, Frame box, size_t down, size_t across) {
    double x = box.left + box.width / 2, y = box.top + box.height / 2;
    double r = sheet->correlations[down * sheet->count + across];
    Extent range = sheet->ranges[down];
    cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
    pen_colour(cairo, FAINT_INK, 1);
    pen_stroke(cairo, NO_GROUP, 0.5);
    pen_colour(cairo, INK, 1);
    if (down > across) {
        Marks points = {MARK_POINTS, sheet->rows, sheet->columns[across], sheet->columns[down],
                        .groups = sheet->groups};
        draw_bare(cairo, box, sheet->ranges[across], range, &points, 1);
    } else if (down < across) {
        g_autofree char *text =
            isnan(r) ? g_strdup("NA") : g_strdup_printf("%s%.2f", box.width > 50 ? "r = " : "", r);
        pen_text(cairo, text, x, y, (Lettering){LABEL_SIZE + 1, 0.5, box.width});
    } else {
        g_autofree char *ends = g_strdup_printf("%s to %s", ROUNDED(range.low, 3), ROUNDED(range.high, 3));
        pen_text(cairo, sheet->names[down], x, y - LINE / 2.0,
                 (Lettering){LABEL_SIZE + 1, 0.5, box.width, .bold = true});
        pen_text(cairo, range.low <= range.high ? ends : NULL, x, y + LINE / 2.0,
                 (Lettering){LABEL_SIZE - 1, 0.5, box.width});
    }
}

static void print_pairs(cairo_t *cairo, const Sheet *sheet, Frame frame) {
    double width = frame.width / (double)sheet->count, height = frame.height / (double)sheet->count;
    for (size_t down = 0; down < sheet->count; down++)
        for (size_t across = 0; across < sheet->count; across++)
            print_box(cairo, sheet,
                      (Frame){frame.left + (double)across * width, frame.top + (double)down * height, width,
                              height},
                      down, across);
}

/* From nearly white to the group's colour. Opaque tiles can overlap, and so leave no seams. */
static void fill_tile(cairo_t *cairo, Frame tile, int32_t group, double share) {
    Colour full = group_colour(group, group_colour(0, INK));
    double depth = 0.06 + 0.94 * share;
    pen_colour(cairo,
               isnan(share) ? FAINT_INK
                            : (Colour){1 - depth * (1 - full.red), 1 - depth * (1 - full.green),
                                       1 - depth * (1 - full.blue)},
               1);
    cairo_rectangle(cairo, tile.left, tile.top, tile.width + 0.3, tile.height + 0.3);
    cairo_fill(cairo);
}

static void print_heatmap(cairo_t *cairo, const Sheet *sheet, Frame frame) {
    Lettering lettering = {LABEL_SIZE, .room = fmin(frame.width, frame.height) / 4};
    size_t down = MIN(sheet->rows, MOST_BANDS), across = MIN(sheet->count, MOST_BANDS);
    double left = 0, top = 0;
    for (size_t band = 0; band < down; band++)
        left = fmax(left, pen_text_width(cairo,
                                         sheet_label(sheet, sheet_band_start(sheet->part.down, down, band),
                                                     &(NumberText){0}),
                                         lettering));
    for (size_t band = 0; band < across; band++)
        top =
            fmax(top, pen_text_width(cairo, sheet->names[sheet_band_start(sheet->part.across, across, band)],
                                     lettering));
    Frame tile = {frame.left + left + INSET, frame.top + top + INSET,
                  (frame.width - left - INSET) / (double)across,
                  fmax(frame.height - top - INSET - 1.5 * LINE, 1) / (double)down};
    for (size_t band = 0; band < down; band++)
        for (size_t j = 0; j < across; j++)
            fill_tile(cairo,
                      (Frame){tile.left + (double)j * tile.width, tile.top + (double)band * tile.height,
                              tile.width, tile.height},
                      sheet_group(sheet, sheet_band_start(sheet->part.down, down, band)),
                      sheet_block_share(sheet, down, across, band, j));
    pen_colour(cairo, INK, 1);
    pen_text(cairo, "In each column, from least (pale) to most (dark); grey is missing.", frame.left,
             frame.top + frame.height - LINE / 2.0, (Lettering){LABEL_SIZE, 0, frame.width});
    for (size_t band = 0; band < down; band += (size_t)ceil(LABEL_SIZE / tile.height))
        pen_text(cairo, sheet_label(sheet, sheet_band_start(sheet->part.down, down, band), &(NumberText){0}),
                 frame.left, tile.top + ((double)band + 0.5) * tile.height, lettering);
    lettering.upright = true;
    for (size_t band = 0; band < across; band += (size_t)ceil(LABEL_SIZE / tile.width))
        pen_text(cairo, sheet->names[sheet_band_start(sheet->part.across, across, band)],
                 tile.left + ((double)band + 0.5) * tile.width, tile.top - INSET, lettering);
}

/* Flows the key from the top of a frame, or only measures it. Returns the height that it takes. */
static double flow_phrases(cairo_t *cairo, const Sheet *sheet, Frame frame, bool draws) {
    Lettering lettering = {LABEL_SIZE, .room = frame.width};
    double x = 0, height = LINE;
    pen_colour(cairo, INK, 1);
    for (size_t i = 0; i < sheet->key_count; i++) {
        double width = pen_text_width(cairo, sheet->key[i], lettering);
        if (x > 0 && x + width > frame.width) {
            x = 0;
            height += LINE;
        }
        pen_text(cairo, draws ? sheet->key[i] : NULL, frame.left + x, frame.top + height - LINE / 2.0,
                 lettering);
        x += width + LABEL_SIZE;
    }
    return height;
}

static void print_glyphs(cairo_t *cairo, const Sheet *sheet, Frame frame) {
    double room = frame.height - flow_phrases(cairo, sheet, frame, false) - INSET, size = 0;
    size_t across = 1;
    for (size_t tried = 1; tried <= sheet->rows; tried++) {
        double fits =
            fmin(frame.width / (double)tried, room / ceil((double)sheet->rows / (double)tried) - LINE);
        across = fits > size ? tried : across;
        size = fmax(size, fits);
    }
    double width = frame.width / (double)across;
    for (size_t row = 0; size > 0 && row < sheet->rows; row++) {
        g_autoptr(Arena) arena = arena_new();
        Glyph glyph = sheet_glyph(arena, sheet, row);
        size_t line = row / across;
        double middle = frame.left + ((double)(row % across) + 0.5) * width,
               top = frame.top + (double)line * (size + LINE);
        draw_bare(cairo, (Frame){middle - size / 2, top, size, size}, (Extent){-1, 1}, (Extent){-1, 1},
                  (Marks[]){glyph.spokes, glyph.outline}, 2);
        pen_colour(cairo, INK, 1);
        pen_text(cairo, sheet_label(sheet, row, &(NumberText){0}), middle, top + size + LABEL_SIZE / 2.0,
                 (Lettering){LABEL_SIZE - 1, 0.5, width - INSET});
    }
    flow_phrases(cairo, sheet, (Frame){frame.left, frame.top + room + INSET, frame.width, 0}, true);
}

void print_sheet(cairo_t *cairo, const Sheet *sheet, Frame frame) {
    (sheet->kind == SHEET_PAIRS     ? print_pairs
     : sheet->kind == SHEET_HEATMAP ? print_heatmap
                                    : print_glyphs)(cairo, sheet, frame);
}
