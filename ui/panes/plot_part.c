#include "plot_part.h"

#include "plot/dendrogram.h"

static size_t length_of(Range range) {
    return range.end - range.start;
}

/* Twice the middle is given, to keep it whole. */
static Range placed(size_t twice_middle, size_t length, size_t total) {
    length = MIN(length, total);
    size_t start = MIN(twice_middle > length ? (twice_middle - length) / 2 : 0, total - length);
    return (Range){start, start + length};
}

static Range shifted(Range range, int way, size_t step, size_t total) {
    size_t start = way < 0 ? range.start - MIN(step, range.start) : range.start + (size_t)way * step;
    return placed(2 * start + length_of(range), length_of(range), total);
}

static Range zoomed(Range range, int way, Range middle, size_t fewest, size_t total) {
    size_t length = length_of(range);
    if (way > 0 && length <= fewest)
        return range;
    return placed(middle.start + middle.end, way > 0 ? MAX((length + 1) / 2, fewest) : 2 * length, total);
}

Part part_moved(const PlotView *view, Order order, Point cursor) {
    Sight sight = view->places->sight;
    Range down = sight.shown.down, across = sight.shown.across;
    Range middle =
        cursor.marks ? dendrogram_leaf(view->whole->panels, (size_t)cursor.marks->y[cursor.index]) : down;
    size_t rows = view->extent.down.end, columns = view->extent.across.end;
    int zoom = order_zoom(order), ends = (order == GO_LAST) - (order == GO_FIRST);
    int lower = (order == PAN_DOWN || order == GO_DOWN) - (order == PAN_UP || order == GO_UP);
    int right = (order == PAN_RIGHT || order == GO_RIGHT) - (order == PAN_LEFT || order == GO_LEFT);
    if (order == ZOOM_RESET || length_of(down) == 0)
        return view->extent;
    if (zoom)
        return (Part){zoomed(down, zoom, middle, sight.fewest_down, rows),
                      zoomed(across, zoom, across, sight.fewest_across, columns)};
    if (ends)
        return (Part){shifted(down, ends, rows, rows), shifted(across, ends, columns, columns)};
    if (sight.flows)
        return (Part){shifted(down, lower + right, length_of(down), rows), across};
    return (Part){shifted(down, lower, MAX(length_of(down) / 2, 1), rows),
                  shifted(across, right, MAX(length_of(across) / 2, 1), columns)};
}

static void describe(Page *caption, const char *noun, Range shown, size_t total) {
    if (length_of(shown) > 0 && length_of(shown) < total)
        page_printf(caption, STYLE_PLAIN, "%s %zu-%zu of %zu  ", noun, shown.start + 1, shown.end, total);
}

void part_describe(const PlotView *view, Page *caption) {
    Part shown = view->places->sight.shown;
    describe(caption, view->whole->panels->tree ? "leaves" : "rows", shown.down, view->extent.down.end);
    describe(caption, "columns", shown.across, view->extent.across.end);
}
