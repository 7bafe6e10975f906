#include "render/figure_panel.h"

#include "render/figure_mosaic.h"
#include "render/figure_sheet.h"

static const Ink AXIS_INK = {STYLE_FAINT, LAYER_GUIDE};

/* What goes round the marks: 1 for each row or column that there is room for. */
typedef struct {
    int heading, axes, tick_labels, x_label;
} Trim;

static int rows_within_trim(const Canvas *window, Trim trim) {
    return window->height - trim.heading - trim.axes - trim.tick_labels - trim.x_label;
}

/* A panel's title is the last to go, as nothing else says which panel it is. */
static Trim trim_for(const Canvas *window, const Panel *panel, Foot foot) {
    bool inside = foot == FOOT_INSIDE;
    int heading = panel->title ? window->height >= 2 : window->height >= 6 && panel->y.label;
    int axes = window->height - heading >= (inside ? 4 : 2) && window->width >= 12;
    Trim trim = {heading, axes, .tick_labels = axes && inside,
                 .x_label = inside && window->height >= 7 && panel->x.label};
    /* The heading says so if categories are left out. */
    if (panel->y.scale == SCALE_CATEGORY && window->height >= 6 &&
        panel->y.categories->count > rows_within_trim(window, trim))
        trim.heading = 1;
    return trim;
}

static bool has_marks(const Panel *panel, MarkKind kind) {
    for (size_t i = 0; i < panel->mark_count; i++)
        if (panel->marks[i].kind == kind)
            return true;
    return false;
}

int panel_height(const Panel *panel, int usual) {
    enum { TRIM_ROWS = 4, MOST_CATEGORIES = 60 };
    if (panel->mosaic)
        return mosaic_height(panel->mosaic, usual);
    if (panel->y.scale != SCALE_CATEGORY)
        return usual;
    return MAX(usual, MIN(panel->y.categories->count, MOST_CATEGORIES) + TRIM_ROWS);
}

static int widest_label(const Canvas *canvas, Ticks ticks) {
    int widest = 0;
    for (size_t i = 0; i < ticks.count; i++) {
        int width = canvas_measure(canvas, ticks.at[i].label);
        widest = MAX(widest, width);
    }
    return widest;
}

/* The columns that labels need beyond the end of the longest bar. */
static int bar_label_room(const Canvas *window, const Panel *panel) {
    int room = 0;
    for (const Marks *marks = panel->marks; marks < panel->marks + panel->mark_count; marks++)
        for (size_t i = 0;
             marks->kind == MARK_BARS && marks->labels && i < MIN(marks->count, (size_t)window->height);
             i++) {
            int width = canvas_measure(window, value_label(column_value(marks->labels, i), &(NumberText){0}));
            room = MAX(room, width + 1);
        }
    return room;
}

/* Fits the axes to `rows`, and to the columns that the labels of the upright one leave. */
static Area fit_area(const Canvas *window, const Panel *panel, Trim trim, int rows) {
    Arena *arena = window->arena;
    Room up = {rows, .spacing = 2, .widest_slot = has_marks(panel, MARK_BOXES) ? 3 : 2, .upright = true};
    Room across = {
        .margin = MAX(bar_label_room(window, panel), 1), .spacing = 3, .per_char = 1, .widest_slot = INT_MAX};
    Area area = {.y = ruler_fit(arena, &panel->y, up)};
    int labels = widest_label(window, area.y.ticks) + panel->equal_scales;
    int left = trim.axes && !panel->y.hidden ? MIN(labels, window->width / 3) + 2 : 0;
    across.length = window->width - left;
    area.x = ruler_fit(arena, &panel->x, across);
    const double tallness = (double)DOTS_UP / DOTS_ACROSS;
    if (panel->y.hidden) {
        area.y =
            ruler_with_unit(arena, &panel->y, up, fmax(extent_part(panel->y.range, MAX(rows - 2, 1)), 1));
    } else if (panel->equal_scales && !panel->x.fixed && !panel->y.fixed) {
        rulers_fit_map(arena, &area.x, across, &area.y, up, tallness);
    } else if (panel->equal_scales) {
        double unit = MAX(area.x.unit, area.y.unit / tallness);
        area.x = ruler_with_unit(arena, &panel->x, across, unit);
        area.y = ruler_with_unit(arena, &panel->y, up, unit * tallness);
    }
    int bottom = window->height - trim.heading - area.y.length;
    area.canvas = canvas_window(window, left, bottom, area.x.length, area.y.length);
    return area;
}

static void draw_y_axis(const Area *area, int label_room) {
    const Canvas *canvas = &area->canvas;
    for (int row = 0; row < canvas->height; row++)
        canvas_put(canvas, -1, row, (Symbol){u'│', '|'}, AXIS_INK);
    canvas_put(canvas, -1, -1, (Symbol){u'└', '+'}, AXIS_INK);
    for (size_t i = 0; i < area->y.ticks.count; i++) {
        Tick tick = area->y.ticks.at[i];
        int row = ruler_cell(&area->y, tick.value);
        int width = canvas_measure(canvas, tick.label);
        if (row < -1 || row >= canvas->height ||
            (width > label_room && area->y.axis->scale != SCALE_CATEGORY))
            continue;
        canvas_put(canvas, -1, row, (Symbol){row < 0 ? u'┴' : u'┤', '+'}, AXIS_INK);
        canvas_text(canvas, -2 - MIN(width, label_room), row, tick.label, STYLE_PLAIN, label_room);
    }
}

/* Labels may use the columns from `first` to before `end`. */
static void draw_x_axis(const Area *area, int first, int end) {
    const Canvas *canvas = &area->canvas;
    for (int column = 0; column < canvas->width; column++)
        canvas_put(canvas, column, -1, (Symbol){u'─', '-'}, AXIS_INK);
    int room = area->x.axis->scale == SCALE_CATEGORY ? MAX((int)lround(1 / area->x.unit) - 1, 4) : INT_MAX;
    for (size_t i = 0; i < area->x.ticks.count; i++) {
        Tick tick = area->x.ticks.at[i];
        int column = ruler_cell(&area->x, tick.value);
        int width = canvas_measure(canvas, tick.label);
        width = MIN(width, room);
        int start = MIN(MAX(column - width / 2, -canvas->left), end - width);
        if (column < -1 || column >= canvas->width)
            continue;
        canvas_put(canvas, column, -1, (Symbol){column < 0 ? u'├' : u'┬', '+'}, AXIS_INK);
        if (start >= first)
            first = canvas_text(canvas, start, -2, tick.label, STYLE_PLAIN, width) + 1;
    }
}

static void draw_marks(Area *area, const Panel *panel) {
    static void (*const painters[])(Area *, const Marks *) = {
        [MARK_POINTS] = draw_points,     [MARK_LINE] = draw_line,       [MARK_BAND] = draw_band,
        [MARK_SEGMENTS] = draw_segments, [MARK_ARROWS] = draw_segments, [MARK_RECTANGLES] = draw_rectangles,
        [MARK_BARS] = draw_bars,         [MARK_BOXES] = draw_boxes,     [MARK_RULES] = draw_rules};
    const Marks *end = panel->marks + panel->mark_count;
    for (const Marks *marks = panel->marks; marks < end; marks++)
        if (painters[marks->kind] && !(marks->landmarks && marks->kind == MARK_POINTS))
            painters[marks->kind](area, marks);
    for (const Marks *marks = panel->marks; marks < end; marks++)
        if (marks->landmarks)
            draw_landmarks(area, marks);
    label_landmarks(area);
    for (int strong = 1; strong >= 0; strong--)
        for (const Marks *marks = panel->marks; marks < end; marks++)
            if (marks->labels && !marks->landmarks && marks->strong == strong)
                draw_labels(area, marks);
}

static void put_centred(const Canvas *window, const Area *area, int row, const char *text, Style style,
                        int first) {
    int width = canvas_measure(window, text);
    int start = area->canvas.left - window->left + (area->canvas.width - width) / 2;
    start = MAX(MIN(start, window->width - width), first);
    canvas_text(window, start, row, text, style, window->width - start);
}

Area draw_panel(const Canvas *window, const Panel *panel, Foot foot) {
    if (panel->sheet)
        return (Area){*window, .sight = draw_sheet(window, panel->sheet)};
    if (panel->mosaic) {
        draw_mosaic(window, panel->mosaic);
        return (Area){*window};
    }
    Trim trim = trim_for(window, panel, foot);
    Area area = fit_area(window, panel, trim, rows_within_trim(window, trim));
    int left = area.canvas.left - window->left;
    if (trim.axes && !panel->y.hidden)
        draw_y_axis(&area, left - 2);
    if (trim.axes)
        draw_x_axis(&area, foot == FOOT_NONE ? INT_MAX : -left, window->width - left);
    if (trim.heading) {
        int top = window->height - 1;
        int room = window->width - (panel->title ? canvas_measure(window, panel->title) + 2 : 0);
        int end = canvas_text(window, 0, top, ruler_title(window->arena, &area.y), STYLE_PLAIN, room);
        put_centred(window, &area, top, panel->title, STYLE_HEADING, end ? end + 2 : 0);
    }
    if (trim.x_label || (foot == FOOT_BELOW && trim.axes))
        put_centred(window, &area, area.canvas.bottom - window->bottom - 1 - FOOT_ROWS,
                    ruler_title(window->arena, &area.x), STYLE_PLAIN, 0);
    draw_marks(&area, panel);
    return area;
}
