#include "pane.h"

void pane_draw_empty(const Pane *pane, Rect area, const char *advice) {
    g_autoptr(Page) page = page_new(area.width, pane->options->ascii);
    page_wrap(page, STYLE_FAINT, advice, 0);
    draw_page(area, page, 0);
}

size_t pane_scroll(size_t first, size_t page, Motion motion) {
    size_t step = motion == GO_UP || motion == GO_DOWN ? 1 : MAX(page, 2) - 1;
    switch (motion) {
    case GO_UP:
    case GO_PAGE_UP:
        return first - MIN(first, step);
    case GO_DOWN:
    case GO_PAGE_DOWN:
        return first + step;
    case GO_FIRST:
        return 0;
    case GO_LAST:
        return SIZE_MAX / 2;
    default:
        return first;
    }
}
