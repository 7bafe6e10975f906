#include "plot_view.h"

#include "../errand.h"
#include "plot/dendrogram.h"
#include "result/sheet.h"

#include <stdlib.h>

enum { MOST_DOUBLINGS = 20, SIDEWAYS_COST = 3, LINE_IN_COLUMNS = 2 };

Zoom zoom_bounded(Zoom zoom) {
    int doublings = CLAMP(zoom.doublings, 0, MOST_DOUBLINGS);
    double reach = 0.5 - ldexp(0.5, -doublings);
    return (Zoom){doublings, CLAMP(zoom.x, -reach, reach), CLAMP(zoom.y, -reach, reach), zoom.part};
}

/* In even units, a little wider than the marks, so that the outermost stay in view. Halved, not to overflow.
 */
static Extent half_range(const Axis *axis) {
    double low = scale_forward(axis->scale, axis->range.low) / 2,
           high = scale_forward(axis->scale, axis->range.high) / 2;
    double margin = (high - low) / 50;
    return (Extent){low - margin, high + margin};
}

/* Bars keep standing on zero, as their lengths would otherwise mislead. */
static bool can_zoom(const Axis *axis) {
    Extent half = half_range(axis);
    return axis->scale != SCALE_CATEGORY && !axis->from_zero && half.low < half.high &&
           isfinite(2 * half.low) && isfinite(2 * half.high);
}

static void zoom_axis(Axis *axis, int doublings, double middle) {
    if (doublings == 0 || !can_zoom(axis))
        return;
    Extent half = half_range(axis);
    double span = half.high - half.low;
    double centre = half.low + (middle + 0.5) * span, reach = ldexp(span / 2, -doublings);
    Extent range = {scale_back(axis->scale, 2 * (centre - reach)),
                    scale_back(axis->scale, 2 * (centre + reach))};
    if (range.low < range.high)
        *axis = (Axis){axis->label, axis->scale, .range = range, .fixed = true,
                       .whole = axis->whole && range.high - range.low > 2};
}

static double share_of(const Axis *axis, double value) {
    Extent half = half_range(axis);
    return can_zoom(axis) ? (scale_forward(axis->scale, value) / 2 - half.low) / (half.high - half.low) - 0.5
                          : 0;
}

Zoom zoom_centred(Zoom zoom, const Figure *figure, Point point) {
    const Panel *panel = &figure->panels[point.panel];
    return zoom_bounded((Zoom){zoom.doublings, share_of(&panel->x, point.marks->x[point.index]),
                               share_of(&panel->y, point.marks->y[point.index])});
}

static void draw_view(PlotView *view, size_t width, bool ascii) {
    view->page = arena_own(view->arena, page_new(width, ascii), page_free);
    figure_text_placed(view->page, &view->figure, width, view->height, view->places);
}

/* Only drawing tells how many lines the title, the legend and the axis leave for the leaves. */
static void fit_tree(PlotView *view, Part part, size_t width, bool ascii) {
    const Figure *figure = view->whole;
    size_t lines = MAX(view->height, 1) + 1;
    do {
        lines--;
        const Figure *fitted =
            dendrogram_refit(scratch_context(view->arena), view->arena, figure, part.down, lines);
        view->whole = fitted ? fitted : figure;
        view->figure = *view->whole;
        draw_view(view, width, ascii);
    } while (lines > 1 && view->places->y.length < view->figure.panels->y.categories->count);
    view->places->sight = (Sight){part, MAX((size_t)view->places->y.length, 2), 1};
}

PlotView *plot_view_new(const Figure *figure, Zoom zoom, size_t width, size_t height, bool ascii) {
    Arena *arena = arena_new();
    PlotView *view = arena_make(arena, PlotView, 1);
    *view = (PlotView){arena,
                       figure,
                       *figure,
                       arena_make(arena, PanelPlace, figure->panel_count),
                       arena_make(arena, Point *, figure->panel_count),
                       .height = height};
    const Panel *first = figure->panels;
    view->extent = first->tree    ? (Part){{0, dendrogram_size(first->tree)}, {0, 1}}
                   : first->sheet ? sheet_whole(first->sheet)
                                  : (Part){0};
    Part part = zoom.part.down.end ? zoom.part : view->extent;
    if (first->tree) {
        fit_tree(view, part, width, ascii);
        return view;
    }
    view->figure.panels = arena_make(arena, Panel, figure->panel_count);
    for (size_t i = 0; i < figure->panel_count; i++) {
        Panel *panel = &view->figure.panels[i];
        *panel = figure->panels[i];
        zoom_axis(&panel->x, zoom.doublings, zoom.x);
        zoom_axis(&panel->y, zoom.doublings, zoom.y);
    }
    if (first->sheet) {
        Sheet *sheet = memcpy(arena_make(arena, Sheet, 1), first->sheet, sizeof *sheet);
        sheet->part = part;
        view->figure.panels->sheet = sheet;
    }
    draw_view(view, width, ascii);
    return view;
}

void plot_view_free(PlotView *view) {
    if (view)
        arena_free(view->arena);
}

static inline bool locate(const PanelPlace *place, double x, double y, Position *position) {
    if (!axis_shows(place->x.axis, x) || !axis_shows(place->y.axis, y))
        return false;
    int across = ruler_cell(&place->x, x), up = ruler_cell(&place->y, y);
    *position = (Position){place->top + place->y.length - 1 - up, place->left + across};
    return across >= 0 && across < place->x.length && up >= 0 && up < place->y.length;
}

bool point_position(const PlotView *view, Point point, Position *position) {
    const PanelPlace *place = &view->places[point.panel];
    return point.marks && place->x.axis &&
           locate(place, point.marks->x[point.index], point.marks->y[point.index], position);
}

size_t point_row(Point point) {
    return point.marks && point.marks->rows ? point.marks->rows->at[point.index] : NO_ROW;
}

/* The panel's next set of points after `marks`, or its first for NULL; NULL past the last. */
static const Marks *next_points(const Panel *panel, const Marks *marks) {
    for (size_t i = marks ? (size_t)(marks - panel->marks) + 1 : 0; i < panel->mark_count; i++)
        if (panel->marks[i].kind == MARK_POINTS && !panel->marks[i].guide)
            return &panel->marks[i];
    return NULL;
}

bool panel_has_points(const Panel *panel) {
    return next_points(panel, NULL);
}

static bool is_drawn(const Figure *figure, Point point) {
    const Panel *panel = &figure->panels[point.panel];
    return axis_shows(&panel->x, point.marks->x[point.index]) &&
           axis_shows(&panel->y, point.marks->y[point.index]);
}

Point point_of_row(const Figure *figure, size_t panel, size_t row) {
    for (const Marks *marks = NULL; row != NO_ROW && (marks = next_points(&figure->panels[panel], marks));) {
        if (!marks->rows)
            continue;
        size_t i = row < marks->count && marks->rows->at[row] == row ? row : 0;
        while (i < marks->count && marks->rows->at[i] != row)
            i++;
        if (i < marks->count && is_drawn(figure, (Point){panel, marks, i}))
            return (Point){panel, marks, i};
    }
    return (Point){panel};
}

static const Point *cells_of(const PlotView *view, size_t panel) {
    if (view->cells[panel])
        return view->cells[panel];
    const PanelPlace place = view->places[panel];
    Point *cells = arena_make(view->arena, Point, (size_t)place.x.length * (size_t)place.y.length);
    for (const Marks *marks = NULL; (marks = next_points(&view->whole->panels[panel], marks));)
        for (size_t i = 0; i < marks->count; i++) {
            Position at;
            if (!locate(&place, marks->x[i], marks->y[i], &at))
                continue;
            Point *cell = &cells[(at.line - place.top) * place.x.length + at.column - place.left];
            if (!cell->marks)
                *cell = (Point){panel, marks, i};
        }
    return view->cells[panel] = cells;
}

Point point_nearest(const PlotView *view, size_t panel, Position from, Position heading) {
    const PanelPlace *place = &view->places[panel];
    Point best = {panel};
    if (!place->x.axis || place->x.length < 1 || place->y.length < 1)
        return best;
    const Point *cells = cells_of(view, panel);
    bool anywhere = !heading.line && !heading.column;
    for (int i = 0, least = INT_MAX; i < place->x.length * place->y.length; i++) {
        int down = (place->top + i / place->x.length - from.line) * LINE_IN_COLUMNS;
        int right = place->left + i % place->x.length - from.column;
        int ahead = down * heading.line + right * heading.column;
        int cost =
            anywhere ? down * down + right * right : ahead + SIDEWAYS_COST * abs(heading.line ? right : down);
        if (cells[i].marks && cost < least && (anywhere || ahead > 0)) {
            least = cost;
            best = cells[i];
        }
    }
    return best;
}

Point point_extreme(const Figure *figure, size_t panel, bool highest) {
    Point best = {panel};
    double sign = highest ? 1 : -1, most = -INFINITY;
    for (const Marks *marks = NULL; (marks = next_points(&figure->panels[panel], marks));)
        for (size_t i = 0; i < marks->count; i++)
            if (sign * marks->y[i] > most && is_drawn(figure, (Point){panel, marks, i})) {
                most = sign * marks->y[i];
                best = (Point){panel, marks, i};
            }
    return best;
}

Point point_after(const Figure *figure, Point point, int step) {
    Point best = point;
    int64_t least = INT64_MAX;
    int64_t from = (int64_t)(point.marks->rows ? point_row(point) : point.index);
    for (const Marks *marks = NULL; (marks = next_points(&figure->panels[point.panel], marks));)
        for (size_t i = 0; (marks == point.marks || (marks->rows && point.marks->rows)) && i < marks->count;
             i++) {
            int64_t ahead = step * ((int64_t)rows_at(marks->rows, i) - from);
            if (ahead > 0 && ahead < least && is_drawn(figure, (Point){point.panel, marks, i})) {
                least = ahead;
                best = (Point){point.panel, marks, i};
            }
        }
    return best;
}

size_t plot_view_panel_at(const PlotView *view, Position position) {
    for (size_t i = 0; i < view->figure.panel_count; i++) {
        const PanelPlace *place = &view->places[i];
        if (position.line >= place->top && position.line < place->top + place->y.length &&
            position.column >= place->left && position.column < place->left + place->x.length)
            return i;
    }
    return 0;
}

Position plot_view_middle(const PlotView *view, size_t panel) {
    const PanelPlace *place = &view->places[panel];
    return (Position){place->top + place->y.length / 2, place->left + place->x.length / 2};
}
