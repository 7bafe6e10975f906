#include "layout.h"

#include "../panes/fits.h"

enum {
    CONSOLE_WIDTH = 80, /* that results are designed for */
    WIDEST_CONSOLE = 100,
    SIDE_BY_SIDE_FROM = 140,
    DIVIDER_WIDTH = 3,
    TWO_SIDE_PANES_FROM = 32,
    STACKED_FROM = 10,
    TITLES_FROM = 3,
};

static const PaneType *const pane_types[PANE_COUNT] = {&console_pane, &data_pane,    &model_pane,
                                                       &plot_pane,    &objects_pane, &help_pane};

/* Sets of panes that share a title line, as its tabs. */
enum {
    TABS_CONSOLE = 1 << PANE_CONSOLE,
    TABS_PLOT = 1 << PANE_PLOT,
    TABS_SIDE = ((1 << PANE_COUNT) - 1) & ~TABS_CONSOLE,
};

void layout_init(Layout *layout, const Options *options, const Worker *worker) {
    *layout = (Layout){.front = PANE_DATA, .under_plot = PANE_DATA, .front_is_news = true};
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        layout->desk.panes[id] = g_malloc0(pane_types[id]->size);
        *layout->desk.panes[id] = (Pane){pane_types[id], options, worker, &layout->desk};
    }
}

void layout_clear(Layout *layout) {
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        if (pane_types[id]->clear)
            pane_types[id]->clear(layout->desk.panes[id]);
        g_free(layout->desk.panes[id]);
    }
    desk_clear(&layout->desk);
}

static void give_keys(Layout *layout, PaneId pane) {
    layout->desk.panes[layout->focus]->has_keys = false;
    layout->desk.panes[layout->focus = pane]->has_keys = true;
}

static void bring_forward(Layout *layout, PaneId pane) {
    layout->front = pane;
    layout->under_plot = pane == PANE_PLOT || pane == PANE_HELP ? layout->under_plot : pane;
    layout->front_is_news = true;
    if (layout->focus != PANE_CONSOLE)
        give_keys(layout, pane);
}

void layout_receive(Layout *layout, const Report *report) {
    bool top_level = report->outcome.depth == 0;
    if (top_level && !report->finished)
        layout->front_is_news = false;
    fits_receive(&layout->desk, layout->desk.panes[PANE_CONSOLE]->worker, report);
    PaneId was_in_front = layout->front;
    for (PaneId id = 0; id < PANE_COUNT; id++)
        if (pane_types[id]->receive && pane_types[id]->receive(layout->desk.panes[id], report)) {
            if (id != PANE_PLOT || !layout->has_two_sides || layout->focus != PANE_DATA)
                bring_forward(layout, id);
            layout->has_plot |= id == PANE_PLOT;
            layout->hidden &= id != PANE_PLOT; /* which is the only place where a figure is seen */
        }
    /* A zoomed pane must not hide what the statement had to say. */
    const Result *result = report->outcome.result;
    bool shown_there =
        layout->front_is_news && layout->front == was_in_front && result && !result->warning_count;
    if (top_level && report->finished && !shown_there)
        layout->zoomed = false;
}

void layout_focus(Layout *layout, PaneId pane) {
    give_keys(layout, pane);
    if (pane == PANE_CONSOLE)
        return;
    bring_forward(layout, pane);
    layout->hidden = false;
}

static void draw_title(Layout *layout, Rect line, unsigned tabs, PaneId shown, const Page *caption) {
    g_autoptr(Page) page = page_new(line.width, caption->ascii);
    Rect mark = {0};
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        size_t shown_from = id < PANE_OBJECTS ? CONSOLE_WIDTH / 2 : WIDEST_CONSOLE;
        if (!(tabs & 1U << id) || (id != shown && line.width < shown_from))
            continue;
        page_put(page, STYLE_FAINT, "─");
        size_t start = page->column;
        page_printf(page, id == shown ? STYLE_HEADING : STYLE_FAINT,
                    id == shown && tabs != 1U << id ? "[%s]" : " %s ", pane_types[id]->title);
        layout->tabs[id] = (Rect){line.top, line.left + start, 1, page->column - start};
        if (id == shown && id == layout->focus && id != PANE_CONSOLE && page->column <= line.width)
            mark = layout->tabs[id];
    }
    size_t room = line.width - MIN(line.width, page->column + 4);
    size_t width = MIN(caption->column, room);
    page_repeat(page, STYLE_FAINT, "─", line.width - MIN(line.width, page->column + (width ? width + 3 : 0)));
    if (width) {
        page_spaces(page, 1);
        page_put_cut(page, g_array_index(caption->runs, PageRun, 0).style, caption->text->str, width);
        page_put(page, STYLE_FAINT, " ─");
    }
    draw_page(line, page, 0);
    draw_highlight(mark);
}

/* The area's first line is the title; with no more than that, only the tabs are seen. */
static void draw_pane(Layout *layout, PaneId id, Rect area, unsigned tabs) {
    Pane *pane = layout->desk.panes[id];
    g_autoptr(Page) caption = page_new(area.width, pane->options->ascii);
    if (area.height > 1) {
        pane->area = (Rect){area.top + 1, area.left, area.height - 1, area.width};
        pane->seen = true;
        pane->type->draw(pane, pane->area, caption);
    }
    draw_title(layout, (Rect){area.top, area.left, 1, area.width}, tabs, area.height > 1 ? id : PANE_COUNT,
               caption);
}

static void draw_alone(Layout *layout, PaneId id, Rect area) {
    Pane *pane = layout->desk.panes[id];
    if (area.height >= TITLES_FROM) {
        draw_pane(layout, id, area, id == PANE_CONSOLE ? TABS_CONSOLE : TABS_SIDE);
    } else if (area.height > 0) {
        g_autoptr(Page) unseen = page_new(area.width, true);
        pane->area = area;
        pane->seen = true;
        pane->type->draw(pane, area, unseen);
    }
}

static Rect take_lines(Rect *area, size_t lines) {
    Rect taken = {area->top, area->left, lines, area->width};
    area->top += lines;
    area->height -= lines;
    return taken;
}

/* The console has room for the latest statement's output first, and the front pane has what it can use of the
 * rest. It keeps its least if it is news. While it has the keys it has most of the height, unless one of them
 * has given the console something to show. */
static size_t stacked_lines(Layout *layout, Rect area) {
    Pane *console = layout->desk.panes[PANE_CONSOLE];
    Pane *front = layout->desk.panes[layout->front];
    area.height -= 2;
    Need output = console->type->need(console, area);
    Need wanted = front->type->need(front, area);
    size_t most = area.height - output.least;
    size_t spare = area.height - MIN(output.best, area.height);
    if (layout->focus != PANE_CONSOLE) {
        size_t own = MIN(MAX(wanted.best, area.height * 2 / 3), most);
        if (!worker_is_busy(console->worker) || layout->front_is_news)
            layout->stacked_lines = layout->front_is_news ? own : MIN(own, MAX(spare, wanted.least));
        return MIN(layout->stacked_lines, most);
    }
    size_t share =
        MAX(layout->front_is_news ? wanted.best : MIN(wanted.best, area.height * 3 / 5), wanted.least);
    if (!worker_is_busy(console->worker))
        layout->stacked_lines = spare >= MIN(wanted.least, most) ? MIN(share, spare)
                                : layout->front_is_news          ? wanted.least
                                                                 : 0;
    return MIN(layout->stacked_lines, most);
}

static void draw_divider(Rect area, bool ascii) {
    g_autoptr(Page) page = page_new(1, ascii);
    for (size_t line = 0; line < area.height; line++) {
        page_put(page, STYLE_FAINT, "│");
        page_end_line(page);
    }
    draw_page(area, page, 0);
}

static size_t draw_side_by_side(Layout *layout, Rect area) {
    size_t width = CLAMP(area.width * 9 / 20, CONSOLE_WIDTH, WIDEST_CONSOLE);
    draw_pane(layout, PANE_CONSOLE, (Rect){area.top, area.left, area.height, width}, TABS_CONSOLE);
    draw_divider((Rect){area.top, area.left + width + 1, area.height, 1},
                 layout->desk.panes[0]->options->ascii);
    Rect side = {area.top, area.left + width + DIVIDER_WIDTH, area.height,
                 area.width - width - DIVIDER_WIDTH};
    layout->has_two_sides = side.height >= TWO_SIDE_PANES_FROM;
    if (layout->has_plot && layout->has_two_sides && layout->front != PANE_HELP) {
        Rect above = take_lines(&side, side.height * 3 / 5);
        draw_pane(layout, layout->under_plot, side, TABS_SIDE & ~TABS_PLOT);
        draw_pane(layout, PANE_PLOT, above, TABS_PLOT); /* last, as Data may have just chosen a row */
    } else {
        draw_pane(layout, layout->front, side, TABS_SIDE);
    }
    return width;
}

static bool holds(Rect area, size_t line, size_t column) {
    return line - area.top < area.height && column - area.left < area.width;
}

PaneId layout_pane_at(const Layout *layout, size_t line, size_t column) {
    PaneId id = 0;
    while (id < PANE_COUNT &&
           !(layout->desk.panes[id]->seen && holds(layout->desk.panes[id]->area, line, column)))
        id++;
    return id;
}

PaneId layout_tab_at(const Layout *layout, size_t line, size_t column) {
    PaneId id = 0;
    while (id < PANE_COUNT && !holds(layout->tabs[id], line, column))
        id++;
    return id;
}

Rect layout_draw(Layout *layout, Rect area) {
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        layout->desk.panes[id]->seen = false;
        layout->tabs[id] = (Rect){0};
    }
    Rect over_prompt = area;
    layout->has_two_sides = false;
    if (layout->zoomed || (area.height < STACKED_FROM && layout->focus != PANE_CONSOLE)) {
        draw_alone(layout, layout->front, area);
    } else if (layout->hidden || area.height < STACKED_FROM) {
        draw_alone(layout, PANE_CONSOLE, area);
    } else if (area.width >= SIDE_BY_SIDE_FROM) {
        over_prompt.width = draw_side_by_side(layout, area);
    } else {
        draw_pane(layout, layout->front, take_lines(&area, 1 + stacked_lines(layout, area)), TABS_SIDE);
        draw_pane(layout, PANE_CONSOLE, area, TABS_CONSOLE);
    }
    return over_prompt;
}
