/* Stars and faces: a small picture of each row, over its label. */
#include "render/figure_sheet.h"

enum { GAP = 2, TYPED_FACE_ROWS = 8 };

/* The rows of a picture. It is twice as many columns wide, which makes it square. */
typedef struct {
    int least, usual, most;
} Sizes;

static Sizes sizes_of(const Sheet *sheet) {
    return sheet->kind == SHEET_STARS ? (Sizes){4, 7, 12} : (Sizes){TYPED_FACE_ROWS, 9, 14};
}

static int per_line(int width, int size) {
    return MAX((width + GAP) / (2 * size + GAP), 1);
}

static int rows_needed(const Sheet *sheet, int width, int size) {
    return (((int)sheet->rows - 1) / per_line(width, size) + 1) * (size + 1);
}

/* Flows the key down from a row of the window or, with no window, only measures it. Returns its rows. */
static int flow_key(const Canvas *window, const Sheet *sheet, int width, int top) {
    int column = 0, rows = 1;
    for (size_t i = 0; i < sheet->key_count; i++) {
        int length = window ? canvas_measure(window, sheet->key[i]) : (int)text_width(sheet->key[i]);
        if (column > 0 && column + length > width) {
            column = 0;
            rows++;
        }
        if (window && top - rows + 1 >= 0)
            canvas_text(window, column, top - rows + 1, sheet->key[i], STYLE_FAINT, INT_MAX);
        column += length + GAP;
    }
    return rows;
}

/* Which of some steps a feature is at. */
static int step_of(const Sheet *sheet, size_t row, FaceFeature feature, int steps) {
    int step = (int)(sheet_feature(sheet, row, feature) * steps);
    return MIN(step, steps - 1);
}

/* One character at a distance either side of the middle; `pair` has the left one and the right one. */
static void put_pair(const Canvas *box, int distance, int row, const char *pair, Style style) {
    for (int side = 0; side < 2; side++)
        if (pair[side] != ' ')
            canvas_put(box, box->width / 2 + (side ? distance : -distance), row, (Symbol){0, pair[side]},
                       (Ink){style, LAYER_LINE});
}

/* ASCII strokes are too coarse for a drawn face, so each feature has a few typed forms. */
static void type_face(const Canvas *box, const Sheet *sheet, size_t row, Style style) {
    static const char *const hairs[] = {"  ", "..", ",,", "||"}, *const brows[] = {"\\/", "--", "/\\"};
    static const char *const eyes[] = {"..", "oo", "OO", "@@"}, *const ears[] = {"  ", "::", "()"};
    static const char *const noses[] = {"..", "vv", "UU"}, *const nostrils[] = {"  ", "..", "()"};
    static const char *const corners[] = {"/\\", "..", "--", "''", "\\/"}, *const lips[] = {"\"\"", "--",
                                                                                            "--", "--", "__"};
    int half = 4 + step_of(sheet, row, FACE_WIDTH, 3), top = 5 + step_of(sheet, row, FACE_HEIGHT, 2);
    int gap = 1 + step_of(sheet, row, FACE_EYE_GAP, 3), mouth = 1 + step_of(sheet, row, FACE_MOUTH, 3);
    mouth = MIN(mouth, half - 2);
    int smile = step_of(sheet, row, FACE_SMILE, 5);
    for (int i = 0; i < half; i++) {
        put_pair(box, i, top + 1, i + 1 < half ? hairs[step_of(sheet, row, FACE_HAIR, 4)] : "  ", style);
        put_pair(box, i, top, i + 1 < half ? "--" : "..", style);
        put_pair(box, i, 0, i + 1 < half ? "--" : "''", style);
        put_pair(box, i, 1, i < mouth ? lips[smile] : i == mouth ? corners[smile] : "  ", style);
    }
    for (int line = 1; line < top; line++)
        put_pair(box, half, line, "||", style);
    put_pair(box, gap, top - 1, brows[step_of(sheet, row, FACE_BROWS, 3)], style);
    put_pair(box, gap, top - 2, eyes[step_of(sheet, row, FACE_EYES, 4)], style);
    put_pair(box, half + 1, top - 2, ears[step_of(sheet, row, FACE_EARS, 3)], style);
    put_pair(box, 0, top - 3, noses[step_of(sheet, row, FACE_NOSE, 3)], style);
    put_pair(box, 1, top - 3, nostrils[step_of(sheet, row, FACE_NOSTRILS, 3)], style);
}

/* The lowest row of the box is for the label. */
static void draw_glyph(const Canvas *box, const Sheet *sheet, size_t row) {
    int32_t group = sheet_group(sheet, row);
    Area area =
        bare_area(canvas_window(box, 0, 1, box->width, box->height - 1), (Extent){-1, 1}, (Extent){-1, 1});
    if (sheet->kind == SHEET_FACES && box->page->ascii) {
        type_face(&area.canvas, sheet, row, group_style(group, STYLE_SERIES + 1));
    } else {
        Glyph glyph = sheet_glyph(box->arena, sheet, row);
        draw_line(&area, &glyph.outline);
        if (sheet->kind == SHEET_STARS)
            canvas_put(&area.canvas, ruler_cell(&area.x, 0), ruler_cell(&area.y, 0), (Symbol){u'·', '+'},
                       (Ink){STYLE_FAINT, LAYER_GUIDE});
    }
    NumberText buffer;
    const char *label = sheet_label(sheet, row, &buffer);
    int indent = sheet->groups ? 2 : 0,
        start = MAX(box->width + 1 - indent - canvas_measure(box, label), 0) / 2;
    if (sheet->groups)
        canvas_put(box, start, 0, group_marker(group), (Ink){group_style(group, STYLE_PLAIN), LAYER_TEXT});
    canvas_text(box, start + indent, 0, label, STYLE_PLAIN, box->width + 1 - indent);
}

Sight draw_glyphs(const Canvas *window, const Sheet *sheet) {
    Sizes sizes = sizes_of(sheet);
    int room = window->height - flow_key(NULL, sheet, window->width, 0);
    int size = sheet->kind == SHEET_FACES && window->page->ascii ? sizes.least : sizes.most;
    while (size > sizes.least && (rows_needed(sheet, window->width, size) > room || 2 * size > window->width))
        size--;
    bool all = rows_needed(sheet, window->width, size) <= room;
    int across = per_line(window->width, size), lines = MAX(room - !all, 0) / (size + 1);
    int count = 2 * size > window->width ? 0 : MIN((int)sheet->rows, across * lines),
        next = window->height - 1;
    size_t first = MIN(sheet->part.down.start, sheet->rows - (size_t)count);
    for (int i = 0; i < count; i++) {
        int bottom = window->height - (i / across + 1) * (size + 1);
        Canvas box = canvas_window(window, i % across * (2 * size + GAP), bottom, 2 * size, size + 1);
        draw_glyph(&box, sheet, first + (size_t)i);
        next = bottom - 1;
    }
    if ((size_t)count < sheet->rows)
        canvas_text(window, 0, next--,
                    arena_printf(window->arena, "no room for %zu of the rows", sheet->rows - (size_t)count),
                    STYLE_FAINT, INT_MAX);
    flow_key(window, sheet, window->width, next);
    return (Sight){
        {{first, first + (size_t)count}, {0, sheet->count}}, sheet->rows, sheet->count, .flows = true};
}

int glyphs_height(const Sheet *sheet, int width) {
    return rows_needed(sheet, width, sizes_of(sheet).usual) + flow_key(NULL, sheet, width, 0);
}
