#include "result/figure.h"

Panel *figure_set_panels(Arena *arena, Figure *figure, size_t count, size_t columns) {
    figure->panels = arena_make(arena, Panel, count);
    figure->panel_count = count;
    figure->panel_columns = columns;
    for (size_t i = 0; i < count; i++)
        figure->panels[i].x.range = figure->panels[i].y.range = EMPTY_EXTENT;
    return figure->panels;
}

void axis_include(Axis *axis, const double *values, size_t count) {
    if (!values || axis->fixed)
        return;
    Extent range = axis->range;
    for (size_t i = 0; i < count; i++)
        if (axis_shows(axis, values[i]))
            range = (Extent){MIN(range.low, values[i]), MAX(range.high, values[i])};
    axis->range = range;
}

Extent extent_of(const double *values, size_t count) {
    Axis axis = {.range = EMPTY_EXTENT};
    axis_include(&axis, values, count);
    return axis.range;
}

void panel_add(Arena *arena, Panel *panel, Marks marks) {
    *arena_push(arena, panel->marks, panel->mark_count) = marks;
    if (marks.guide)
        return;
    axis_include(&panel->x, marks.x, marks.count);
    axis_include(&panel->x, marks.x2, marks.count);
    axis_include(&panel->y, marks.y, marks.count);
    axis_include(&panel->y, marks.y2, marks.count);
    for (size_t i = 0; marks.boxes && i < marks.count; i++)
        axis_include(&panel->x, (double[]){marks.boxes[i].low, marks.boxes[i].high}, 2);
}

static Extent extent_union(Extent a, Extent b) {
    return (Extent){MIN(a.low, b.low), MAX(a.high, b.high)};
}

void figure_share_ranges(Figure *figure) {
    figure->shared_axes = figure->panel_count > 1;
    Extent x = EMPTY_EXTENT;
    Extent y = EMPTY_EXTENT;
    for (size_t i = 0; i < figure->panel_count; i++) {
        x = extent_union(x, figure->panels[i].x.range);
        y = extent_union(y, figure->panels[i].y.range);
    }
    for (size_t i = 0; i < figure->panel_count; i++) {
        figure->panels[i].x.range = x;
        figure->panels[i].y.range = y;
    }
}

bool figure_draws_as_arrows(const Figure *figure, int32_t group) {
    const Panel *panel = figure->panels;
    for (size_t i = 0; i < panel->mark_count; i++) {
        const Marks *marks = &panel->marks[i];
        if (marks->kind == MARK_ARROWS && marks->one_group && marks_group(marks, 0) == group)
            return true;
    }
    return false;
}
