/* A heatmap: a shaded cell for each value, by its place in its column's range. */
#include "render/figure_sheet.h"

enum { SHADES = SHADE_COUNT + 1, MOST_NAME_ROWS = 9, WIDEST_CELL = 14, USUAL_ROWS = 60 };

static Symbol symbol_for(double share) {
    size_t shade = share > 0 ? MIN((size_t)ceil(share * SHADE_COUNT), SHADE_COUNT) : 0;
    return isnan(share) ? (Symbol){'?', '?'} : shade ? shade_symbol(shade - 1) : (Symbol){u'·', '.'};
}

typedef struct {
    size_t down, across; /* bands of rows, and of columns */
    int left, cell;
    int name_rows, name_step; /* the names take turns among some rows, and only every so many is written */
    bool names_cut;
} Layout;

static const char *label_of(const Canvas *window, const Sheet *sheet, size_t row) {
    return arena_text(window->arena, sheet_label(sheet, row, &(NumberText){0}));
}

static size_t rows_in(const Sheet *sheet) {
    return sheet->part.down.end - sheet->part.down.start;
}

static size_t columns_in(const Sheet *sheet) {
    return sheet->part.across.end - sheet->part.across.start;
}

static Layout lay_out(const Canvas *window, const Sheet *sheet) {
    int widest_label = 0, widest_name = 0;
    size_t samples = MIN(rows_in(sheet), (size_t)window->height);
    for (size_t band = 0; band < samples; band++) {
        int width = canvas_measure(
            window, label_of(window, sheet, sheet_band_start(sheet->part.down, samples, band + 1) - 1));
        widest_label = MAX(widest_label, width);
    }
    for (size_t j = sheet->part.across.start; j < sheet->part.across.end; j++) {
        int width = canvas_measure(window, sheet->names[j]);
        widest_name = MAX(widest_name, MIN(width, 2 * WIDEST_CELL));
    }
    Layout layout = {.left = MIN(widest_label, window->width / 4) + (sheet->groups ? 3 : 1)};
    int room = MAX(window->width - layout.left, 1);
    /* Narrow cells leave the last name room to run on. */
    room -= (size_t)room < (size_t)widest_name * columns_in(sheet) ? MIN(widest_name - 1, room / 6) : 0;
    layout.across = MAX(MIN(columns_in(sheet), (size_t)room), 1);
    layout.cell = CLAMP(room / (int)layout.across, 1, WIDEST_CELL);
    int spanned = widest_name / layout.cell + 1;
    int spare = MAX(window->height - 1 - (int)samples, window->height / 5);
    layout.name_rows = MIN(MIN(spanned, (int)layout.across), CLAMP(spare, 1, MOST_NAME_ROWS));
    layout.name_step = layout.cell > 2 ? 1 : (spanned + layout.name_rows - 1) / layout.name_rows;
    layout.names_cut = layout.name_rows < MIN(spanned, (int)layout.across);
    layout.down = MIN(rows_in(sheet), (size_t)MAX(window->height - layout.name_rows - 1, 1));
    return layout;
}

/* Each name starts over its column, with a line down to it where no other name is in the way. */
static void name_columns(const Canvas *window, const Sheet *sheet, Layout layout) {
    for (int band = 0, turn = 0; band < (int)layout.across; band += layout.name_step, turn++) {
        int column = layout.left + band * layout.cell, row = window->height - 1 - turn % layout.name_rows;
        canvas_text(window, column, row,
                    sheet->names[sheet_band_start(sheet->part.across, layout.across, (size_t)band)],
                    STYLE_COLUMN_NAME, MAX(layout.cell * layout.name_step * layout.name_rows - 1, 1));
        while (--row >= window->height - layout.name_rows)
            canvas_put(window, column, row, (Symbol){u'│', '|'}, (Ink){STYLE_FAINT, LAYER_GUIDE});
    }
}

static void draw_key(const Canvas *window, const Sheet *sheet, Layout layout, int row) {
    int column = canvas_text(window, 0, row, "In each column:", STYLE_FAINT, INT_MAX);
    column = canvas_text(window, column + 1, row, "least", STYLE_PLAIN, INT_MAX) + 1;
    for (int shade = 0; shade < SHADES; shade++)
        canvas_put(window, column++, row, symbol_for((double)shade / SHADE_COUNT),
                   (Ink){STYLE_SERIES, LAYER_TEXT});
    column = canvas_text(window, column + 1, row, "most", STYLE_PLAIN, INT_MAX) + 2;
    if (layout.down < rows_in(sheet) || layout.across < columns_in(sheet))
        canvas_text(window, column, row,
                    arena_printf(window->arena, "A cell is the mean of up to %zu values.",
                                 ((rows_in(sheet) - 1) / layout.down + 1) *
                                     ((columns_in(sheet) - 1) / layout.across + 1)),
                    STYLE_FAINT, INT_MAX);
}

Sight draw_heatmap(const Canvas *window, const Sheet *sheet) {
    Layout layout = lay_out(window, sheet);
    name_columns(window, sheet, layout);
    int row = window->height - layout.name_rows - 1;
    for (size_t band = 0; band < layout.down && row >= 0; band++, row--) {
        size_t first = sheet_band_start(sheet->part.down, layout.down, band);
        int32_t group = sheet_group(sheet, first);
        Ink ink = {group_style(group, STYLE_SERIES), LAYER_BAND};
        canvas_text(window, 0, row, label_of(window, sheet, first), STYLE_PLAIN,
                    layout.left - (sheet->groups ? 3 : 1));
        if (sheet->groups)
            canvas_put(window, layout.left - 2, row, group_marker(group), ink);
        for (size_t j = 0; j < layout.across; j++) {
            Symbol symbol = symbol_for(sheet_block_share(sheet, layout.down, layout.across, band, j));
            for (int i = 0; i < layout.cell - (layout.cell > 2); i++)
                canvas_put(window, layout.left + (int)j * layout.cell + i, row, symbol, ink);
        }
    }
    draw_key(window, sheet, layout, row);
    bool all_named = layout.across == columns_in(sheet) && layout.name_step == 1 && !layout.names_cut;
    return (Sight){sheet->part, layout.down, all_named ? layout.across : 1};
}

int heatmap_height(const Sheet *sheet, int width) {
    (void)width;
    return sheet->rows > USUAL_ROWS ? USUAL_ROWS / 2 : (int)sheet->rows + MOST_NAME_ROWS + 1;
}
