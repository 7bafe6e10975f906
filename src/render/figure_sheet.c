#include "render/figure_sheet.h"

static Ruler bare_ruler(int cells, int dots, Extent range) {
    static const Axis plain = {0};
    double inset = 0.5 / dots;
    if (range.low == range.high)
        return (Ruler){&plain, cells, range.low, (cells - 1) / 2.0, 1};
    return (Ruler){&plain, cells, range.low, inset - 0.5, extent_part(range, cells - 2 * inset)};
}

Area bare_area(Canvas window, Extent x, Extent y) {
    return (Area){window, bare_ruler(window.width, DOTS_ACROSS, x), bare_ruler(window.height, DOTS_UP, y)};
}

void canvas_centred(const Canvas *window, int row, const char *text, Style style) {
    int spare = window->width - canvas_measure(window, text);
    canvas_text(window, MAX(spare, 0) / 2, row, text, style, window->width);
}

Sight draw_sheet(const Canvas *window, const Sheet *sheet) {
    return (sheet->kind == SHEET_PAIRS     ? draw_pairs
            : sheet->kind == SHEET_HEATMAP ? draw_heatmap
                                           : draw_glyphs)(window, sheet);
}

int sheet_height(const Sheet *sheet, int width) {
    return (sheet->kind == SHEET_PAIRS     ? pairs_height
            : sheet->kind == SHEET_HEATMAP ? heatmap_height
                                           : glyphs_height)(sheet, width);
}
