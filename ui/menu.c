#include "menu.h"

enum { MARGIN = 2, WIDEST_LABEL = 36 };

MenuMark menu_put(Page *page, const Completions *completions, size_t chosen, size_t most_lines) {
    size_t count = completions->count;
    size_t width = 1;
    bool with_notes = false;
    for (size_t i = 0; i < count; i++) {
        width = MAX(width, MIN(page_measure(page, completions->candidates[i].label), WIDEST_LABEL));
        with_notes |= count <= most_lines && *completions->candidates[i].note;
    }
    size_t across = with_notes ? 1 : MAX(page->width / (width + MARGIN), 1);
    size_t shown = count <= across * most_lines ? count : across * MAX(most_lines - 1, 1);
    size_t first = chosen == NO_CHOICE ? 0 : chosen - chosen % MAX(shown, 1);
    size_t end = MIN(first + shown, count);
    MenuMark mark = {0};
    for (size_t i = first; i < end; i++) {
        const Candidate *candidate = &completions->candidates[i];
        size_t column = (i - first) % across * (width + MARGIN) + MARGIN;
        page_spaces(page, column - page->column);
        page_put_cut(page, STYLE_CODE, candidate->label, width);
        if (i == chosen)
            mark = (MenuMark){(i - first) / across, column - 1, width + 2};
        if (with_notes) {
            page_spaces(page, column + width + MARGIN - page->column);
            page_put_cut(page, STYLE_FAINT, candidate->note, page->width - MIN(page->width, page->column));
        }
        if ((i - first + 1) % across == 0 || i + 1 == end)
            page_end_line(page);
    }
    if (shown < count) {
        page_printf(page, STYLE_FAINT, "  %zu–%zu of %zu; type more to narrow them", first + 1, end, count);
        page_end_line(page);
    }
    return mark;
}
