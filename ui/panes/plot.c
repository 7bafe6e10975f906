/* The Plot pane: the latest figures, one at a time, with a cursor on the point of the chosen row. */
#include "fits.h"
#include "plot_part.h"

#include "base/date.h"

enum { MOST_FIGURES = 30, FEWEST_FIGURES = 2, LEAST_LINES = 12, MOST_STACKED_LINES = 28 };

typedef struct {
    Report *report; /* which keeps the figure alive */
    const Figure *figure;
    Zoom zoom;
} Kept;

typedef struct {
    Pane pane;
    GQueue figures; /* of Kept, oldest first */
    size_t shown;
    PlotView *view; /* kept from frame to frame, as drawing many points takes a while */
    Point cursor;
    unsigned choices_seen;
} Plot;

static void kept_free(void *data) {
    report_unref(((Kept *)data)->report);
    g_free(data);
}

static Kept *shown(Plot *plot) {
    return g_queue_peek_nth(&plot->figures, (guint)plot->shown);
}

static void show(Plot *plot, size_t index) {
    plot->shown = MIN(index, plot->figures.length - 1);
    g_clear_pointer(&plot->view, plot_view_free);
    plot->cursor = (Point){0};
    const Figure *figure = shown(plot)->figure;
    for (size_t i = figure->panel_count; i-- > 0;)
        if (panel_has_points(&figure->panels[i]))
            plot->cursor.panel = i;
    plot->choices_seen = 0;
}

static bool receive(Pane *pane, const Report *report) {
    Plot *plot = (Plot *)pane;
    const Result *result = report->outcome.quiet ? NULL : report->outcome.result;
    bool any = false;
    for (size_t i = 0; result && i < result->block_count; i++)
        if (result->blocks[i].kind == BLOCK_FIGURE) {
            Kept kept = {report_ref(report), result->blocks[i].figure};
            g_queue_push_tail(&plot->figures, g_memdup2(&kept, sizeof kept));
            any = true;
        }
    size_t before = plot->figures.length;
    while (plot->figures.length > (worker_memory_is_tight(pane->worker) ? FEWEST_FIGURES : MOST_FIGURES))
        kept_free(g_queue_pop_head(&plot->figures));
    if (any || plot->figures.length < before)
        show(plot, plot->figures.length - 1);
    return any;
}

static Need need(Pane *pane, Rect space) {
    (void)space;
    return ((Plot *)pane)->figures.length ? (Need){LEAST_LINES, MOST_STACKED_LINES} : (Need){1, 1};
}

/* A tree's points go with its view, and the cursor is found again by its row. */
static void drop_view(Plot *plot) {
    g_clear_pointer(&plot->view, plot_view_free);
    if (shown(plot)->figure->panels->tree) {
        plot->cursor = (Point){0};
        plot->choices_seen = 0;
    }
}

static void set_zoom(Plot *plot, Zoom zoom) {
    shown(plot)->zoom = zoom_bounded(zoom);
    drop_view(plot);
}

static const PlotView *view_of(Plot *plot) {
    Rect area = plot->pane.area;
    if (!plot->view || plot->view->page->width != area.width || plot->view->height != area.height) {
        drop_view(plot);
        plot->view = plot_view_new(shown(plot)->figure, shown(plot)->zoom, area.width, area.height,
                                   plot->pane.options->ascii);
    }
    return plot->view;
}

/* The view follows it. */
static void put_cursor(Plot *plot, Point point) {
    plot->cursor = point;
    if (point.marks && shown(plot)->zoom.doublings > 0 &&
        !point_position(view_of(plot), point, &(Position){0}))
        set_zoom(plot, zoom_centred(shown(plot)->zoom, shown(plot)->figure, point));
}

static void choose(Plot *plot, Point point) {
    if (!point.marks)
        return;
    const Table *table = point_row(point) == NO_ROW ? NULL : shown(plot)->figure->table;
    put_cursor(plot, point);
    desk_choose(plot->pane.desk, table, point_row(point));
    plot->choices_seen = plot->pane.desk->choices;
}

/* In every panel that has its row. */
static void draw_cursor(Plot *plot, Rect area) {
    const PlotView *view = view_of(plot);
    for (size_t panel = 0; panel < view->figure.panel_count; panel++) {
        Point point = panel == plot->cursor.panel ? plot->cursor
                                                  : point_of_row(view->whole, panel, point_row(plot->cursor));
        Position at;
        if (point_position(view, point, &at) && (size_t)at.line < area.height &&
            (size_t)at.column < area.width)
            draw_marker(area.top + (size_t)at.line, area.left + (size_t)at.column,
                        view->page->ascii ? 'X' : u'◉');
    }
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Plot *plot = (Plot *)pane;
    const Kept *kept = shown(plot);
    if (!kept) {
        pane_draw_empty(pane, area,
                        "Nothing is plotted yet. Try `plot Y ~ X`, or `plot residuals` after a fit.");
        return;
    }
    const Figure *figure = view_of(plot)->whole;
    if (plot->choices_seen != pane->desk->choices)
        put_cursor(plot,
                   point_of_row(figure, plot->cursor.panel, desk_chosen_in(pane->desk, kept->figure->table)));
    plot->choices_seen = pane->desk->choices;
    draw_page(area, view_of(plot)->page, 0);
    draw_cursor(plot, area);
    page_printf(caption, STYLE_PLAIN, "%zu/%u  ", plot->shown + 1, plot->figures.length);
    if (kept->zoom.doublings)
        page_printf(caption, STYLE_PLAIN, "zoom %d  ", 1 << kept->zoom.doublings);
    part_describe(view_of(plot), caption);
    page_put(caption, STYLE_PLAIN, kept->report->outcome.text);
}

static const char *why_no_cursor(Plot *plot) {
    bool zoomed = shown(plot)->zoom.doublings > 0;
    if (panel_has_points(&view_of(plot)->whole->panels[plot->cursor.panel]))
        return zoomed ? "No point is in view. Shift with an arrow pans, and 0 shows the whole plot."
                      : "No point is in view. PgUp and PgDn go to other plots.";
    return zoomed ? "This plot has no points to choose. Shift with an arrow pans."
                  : "This plot has no points to choose. PgUp and PgDn go to other plots.";
}

/* With no cursor in view, any key starts it in the middle. */
static void move_cursor(Plot *plot, Order order) {
    static const Position headings[] = {
        [GO_UP] = {-1, 0}, [GO_DOWN] = {1, 0}, [GO_LEFT] = {0, -1}, [GO_RIGHT] = {0, 1}};
    const PlotView *view = view_of(plot);
    size_t panel = plot->cursor.panel;
    Position from;
    if (order == GO_FIRST || order == GO_LAST)
        choose(plot, point_extreme(view->whole, panel, order == GO_FIRST));
    else if (!point_position(view, plot->cursor, &from))
        choose(plot, point_nearest(view, panel, plot_view_middle(view, panel), (Position){0}));
    else if (order == GO_NEXT || order == GO_PREVIOUS)
        choose(plot, point_after(view->whole, plot->cursor, order == GO_NEXT ? 1 : -1));
    else
        choose(plot, point_nearest(view, panel, from, headings[order]));
    if (!plot->cursor.marks)
        desk_say(plot->pane.desk, "%s", why_no_cursor(plot));
}

static void change_zoom(Plot *plot, Order order) {
    Zoom zoom = shown(plot)->zoom;
    double step = ldexp(0.25, -zoom.doublings);
    zoom.x += step * ((order == PAN_RIGHT) - (order == PAN_LEFT));
    zoom.y += step * ((order == PAN_UP) - (order == PAN_DOWN));
    int change = order_zoom(order);
    zoom.doublings = order == ZOOM_RESET ? 0 : zoom.doublings + change;
    if (change && point_position(view_of(plot), plot->cursor, &(Position){0}))
        zoom = zoom_centred(zoom, shown(plot)->figure, plot->cursor);
    set_zoom(plot, zoom);
}

/* A sheet has no cursor, so the arrows pan it; they pan a tree when its cursor can go no further. */
static bool changes_part(Plot *plot, Order order) {
    const PlotView *view = view_of(plot);
    Position from;
    if (order >= WHEEL_UP && order <= ZOOM_RESET)
        return view->extent.down.end > 0;
    if (view->whole->panels->sheet)
        return order <= GO_LAST;
    return view->whole->panels->tree && order <= GO_DOWN && point_position(view, plot->cursor, &from) &&
           !point_nearest(view, 0, from, (Position){order == GO_UP ? -1 : 1}).marks;
}

static void obey(Pane *pane, Order order) {
    Plot *plot = (Plot *)pane;
    if (!shown(plot))
        return;
    if (order == GO_PAGE_UP || order == GO_PAGE_DOWN)
        show(plot, pane_scroll(plot->shown, 1, order));
    else if (changes_part(plot, order))
        set_zoom(plot, (Zoom){.part = part_moved(plot->view, order, plot->cursor)});
    else if (order <= GO_NEXT)
        move_cursor(plot, order);
    else if (order >= WHEEL_UP && order <= ZOOM_RESET && !view_of(plot)->places[0].x.axis)
        desk_say(pane->desk, "This plot has no axes to zoom. F6 gives it the whole screen.");
    else if (order >= WHEEL_UP && order <= ZOOM_RESET)
        change_zoom(plot, order);
    else if (order == OFFER_REFIT && !panel_has_points(&view_of(plot)->whole->panels[plot->cursor.panel]))
        desk_say(pane->desk, "This plot has no points. Choose the row in the Data pane (F2).");
    else if (order == OFFER_REFIT && point_row(plot->cursor) == NO_ROW)
        desk_say(pane->desk, "First choose a point that stands for a row, with the arrows.");
    else if (order == OFFER_REFIT)
        fits_offer_refit(pane, NULL, shown(plot)->report->outcome.text);
}

static void click(Pane *pane, size_t line, size_t column) {
    Plot *plot = (Plot *)pane;
    Position at = {(int)line, (int)column};
    if (shown(plot))
        choose(plot, point_nearest(view_of(plot), plot_view_panel_at(view_of(plot), at), at, (Position){0}));
}

static void put_coordinate(Page *hint, const Axis *axis, const char *otherwise, double value, int digits) {
    NumberText buffer;
    long category = lround(value);
    const char *text = axis->scale == SCALE_DATE ? date_text(&buffer, floor(value))
                       : axis->scale == SCALE_CATEGORY && category >= 0 && category < axis->categories->count
                           ? levels_text(axis->categories, (int32_t)category)
                           : number_rounded(&buffer, value, digits);
    page_printf(hint, STYLE_FAINT, "  %s ", axis->label ? axis->label : otherwise);
    page_put(hint, STYLE_PLAIN, text);
}

static void put_hint(Pane *pane, Page *hint) {
    Plot *plot = (Plot *)pane;
    Point point = plot->cursor;
    if (!point.marks)
        return;
    const Figure *figure = plot->view ? plot->view->whole : shown(plot)->figure;
    int digits = shown(plot)->report->outcome.digits;
    if (figure->table && point_row(point) != NO_ROW)
        put_row_name(hint, figure->table, point_row(point));
    size_t now = desk_chosen_in(pane->desk, worker_snapshot(pane->worker)->table);
    if (now != NO_ROW && now != point_row(point))
        page_printf(hint, STYLE_PLAIN, " (now row %zu)", now + 1);
    put_coordinate(hint, &figure->panels[point.panel].x, "x", point.marks->x[point.index], digits);
    put_coordinate(hint, &figure->panels[point.panel].y, "y", point.marks->y[point.index], digits);
    int32_t group = marks_group(point.marks, point.index);
    if (figure->groups && group >= 0 && group < figure->groups->count)
        page_printf(hint, STYLE_PLAIN, "  %s", levels_text(figure->groups, group));
}

static void clear(Pane *pane) {
    Plot *plot = (Plot *)pane;
    g_queue_clear_full(&plot->figures, kept_free);
    plot_view_free(plot->view);
}

const PaneType plot_pane = {"Plot", sizeof(Plot),        receive, need, draw, obey, clear,
                            click,  .put_hint = put_hint};
