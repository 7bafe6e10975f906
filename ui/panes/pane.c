#include "pane.h"

void pane_draw_empty(const Pane *pane, Rect area, const char *advice) {
    g_autoptr(Page) page = page_new(area.width, pane->options->ascii);
    page_wrap(page, STYLE_FAINT, advice, 0);
    draw_page(area, page, 0);
}

void pane_put_cell(Page *page, Style style, const char *text, size_t width, bool to_right) {
    size_t end = page->column + width;
    page_spaces(page, to_right ? width - MIN(width, page_measure(page, text)) : 0);
    page_put_cut(page, style, text, width);
    page_spaces(page, end - MIN(end, page->column));
}

size_t pane_scroll(size_t first, size_t page, Order order) {
    enum { WHEEL_LINES = 3 };
    size_t step = order == GO_UP || order == GO_DOWN         ? 1
                  : order == WHEEL_UP || order == WHEEL_DOWN ? WHEEL_LINES
                                                             : MAX(page, 2) - 1;
    switch (order) {
    case GO_UP:
    case GO_PAGE_UP:
    case WHEEL_UP:
        return first - MIN(first, step);
    case GO_DOWN:
    case GO_PAGE_DOWN:
    case WHEEL_DOWN:
        return first + step;
    case GO_FIRST:
        return 0;
    case GO_LAST:
        return SIZE_MAX / 2;
    default:
        return first;
    }
}

size_t pane_follow(size_t first, size_t shown, size_t cursor) {
    return cursor < first || shown == 0 ? cursor : MAX(first, cursor + 1 - MIN(cursor + 1, shown));
}
