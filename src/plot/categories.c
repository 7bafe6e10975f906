/* Plots of something for each level of a factor: counts, boxes and means. */
#include "frame/builder.h"
#include "frame/groups.h"
#include "plot/columns.h"

/* The combinations of the cases' x and group that occur, with x varying slowest unless `by_group`. */
typedef struct {
    Grouping by;
    Cases keys;
} Combinations;

static bool combine(Plot *plot, Cases *cases, bool by_group, Combinations *found) {
    g_autoptr(Table) table = table_new(cases->count);
    if (!plot_as_factor(plot, &cases->x))
        return false;
    const Variate both[] = {{"x", cases->x.column}, {"group", cases->group.column}};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        Variate key = both[by_group ? 1 - i : i];
        if (key.column && !table_set(plot->ctx, table, key.name, column_ref(key.column)))
            return false;
    }
    const Groups *groups = groups_new(plot->ctx, plot->scratch, table);
    if (!groups)
        return false;
    const Table *keys = table_keep(plot->arena, table_ref(groups->keys));
    *found =
        (Combinations){groups->by,
                       {keys->rows, .x = {cases->x.name, table_column(keys, "x")}, .y.name = cases->y.name,
                        .group = {cases->group.name, table_column(keys, "group")}}};
    return true;
}

/* A panel with a row for each combination, and marks with their places down it. */
static Panel *panel_of_rows(Plot *plot, const Cases *keys, Marks *marks) {
    Cases rows = *keys;
    if (keys->group.column) {
        g_autoptr(Table) table = table_new(keys->count);
        if (!table_add(plot->ctx, table, keys->x.name, column_ref(keys->x.column)) ||
            !table_add(plot->ctx, table, keys->group.name, column_ref(keys->group.column)) ||
            !plot_cross(plot, table, &rows.x))
            return NULL;
        marks->groups = keys->group.column->codes;
    }
    marks->count = keys->count;
    return (marks->y = plot_places(plot, rows.x)) ? plot_panel_sideways(plot, &rows) : NULL;
}

bool plot_bars(Plot *plot, Cases cases) {
    Combinations found;
    cases.y.name = "count";
    if (!cases_complete(plot, &cases) || !combine(plot, &cases, false, &found))
        return false;
    Marks bars = {MARK_BARS};
    double *counts = plot_numbers(plot, found.keys.count, &found.keys.y);
    Panel *panel = counts ? panel_of_rows(plot, &found.keys, &bars) : NULL;
    if (!panel)
        return false;
    memset(counts, 0, bars.count * sizeof *counts);
    for (size_t i = 0; i < cases.count; i++)
        counts[found.by.ids ? found.by.ids[i] : 0] += cases.weights ? cases.weights->numbers[i] : 1;
    bars.x = counts;
    bars.labels = found.keys.y.column;
    panel->x.from_zero = true;
    panel->x.whole = !cases.weights;
    panel_add(plot->arena, panel, bars);
    return plot_report(plot, &found.keys);
}

/* Whiskers reach the furthest values within one and a half boxes of the box (Tukey 1977). Returns the cases
 * that lie beyond them. */
static Rows *measure_boxes(Plot *plot, Grouping by, const double *y, Box *boxes) {
    static const double probabilities[] = {0.25, 0.5, 0.75};
    mem_auto double *room = mem_new(plot->ctx, double, 3 * by.count);
    g_autoptr(Rows) outliers = room ? rows_new(plot->ctx, by.rows) : NULL;
    if (!outliers)
        return NULL;
    double *const quartiles[] = {room, room + by.count, room + 2 * by.count};
    if (!grouped_quantiles(plot->ctx, by, y, probabilities, 3, quartiles))
        return NULL;
    for (size_t k = 0; k < by.count; k++)
        boxes[k] = (Box){quartiles[0][k], quartiles[0][k], quartiles[1][k], quartiles[2][k], quartiles[2][k]};
    outliers->count = 0;
    for (size_t i = 0; i < by.rows; i++) {
        Box *box = &boxes[by.ids ? by.ids[i] : 0];
        double reach = 1.5 * (box->q3 - box->q1);
        if (y[i] < box->q1 - reach || y[i] > box->q3 + reach) {
            outliers->at[outliers->count++] = (Row)i;
        } else {
            box->low = MIN(box->low, y[i]);
            box->high = MAX(box->high, y[i]);
        }
    }
    return g_steal_pointer(&outliers);
}

static bool report_boxes(Plot *plot, const Axis *axis, const Marks *marks) {
    g_autoptr(Builder) rows = builder_new(plot->ctx, "level:text low q1 median q3 high");
    for (size_t k = 0; k < marks->count; k++) {
        Box box = marks->boxes[k];
        builder_text(rows, levels_text(axis->categories, (int32_t)marks->y[k]));
        builder_numbers(rows, box.low, box.q1, box.median, box.q3, box.high);
    }
    return result_table(plot->result, "boxes", builder_finish(rows));
}

static bool draw_outliers(Plot *plot, Panel *panel, Cases cases, const Rows *outliers, Grouping by,
                          const Marks *boxes) {
    Marks points;
    double *down = plot_numbers(plot, outliers->count, NULL);
    if (!down || !cases_take(plot, &cases, outliers) || !plot_point_marks(plot, &cases, &points))
        return false;
    for (size_t i = 0; i < outliers->count; i++)
        down[i] = boxes->y[by.ids ? by.ids[outliers->at[i]] : 0];
    points.x = points.y;
    points.y = down;
    points.strong = true;
    panel_add(plot->arena, panel, points);
    return plot_report(plot, &cases);
}

bool plot_boxes(Plot *plot, Cases cases) {
    if (!cases.x.column) {
        cases.x = cases.group;
        cases.group = (Variate){0};
    }
    if (!cases.x.column)
        cases.x =
            (Variate){"", column_keep(plot->arena, column_filled(plot->ctx, value_text("all"), cases.count))};
    Combinations found;
    if (!cases.x.column || !plot_needs_numbers(plot, cases.y, "a box plot", "put it after the `~`") ||
        !cases_complete(plot, &cases) || !combine(plot, &cases, false, &found))
        return false;
    Box *boxes = arena_array(plot->ctx, plot->arena, Box, found.keys.count);
    g_autoptr(Rows) outliers = boxes ? measure_boxes(plot, found.by, cases.y.column->numbers, boxes) : NULL;
    Marks marks = {MARK_BOXES, .boxes = boxes};
    found.keys.y = cases.y;
    Panel *panel = outliers ? panel_of_rows(plot, &found.keys, &marks) : NULL;
    if (!panel)
        return false;
    panel_add(plot->arena, panel, marks);
    return draw_outliers(plot, panel, cases, outliers, found.by, &marks) &&
           report_boxes(plot, &panel->y, &marks);
}

/* Joins each mean to the next of its group, unless a level is missing between them. */
static bool join_means(Plot *plot, Panel *panel, const Cases *means) {
    Marks joins;
    double *next_x = plot_numbers(plot, means->count, NULL);
    if (!next_x || !plot_point_marks(plot, means, &joins))
        return false;
    joins.kind = MARK_SEGMENTS;
    joins.count--;
    for (size_t i = 0; i < joins.count; i++) {
        bool joined =
            marks_group(&joins, i) == marks_group(&joins, i + 1) && joins.x[i + 1] == joins.x[i] + 1;
        next_x[i] = joined ? joins.x[i + 1] : NAN;
    }
    joins.x2 = next_x;
    joins.y2 = joins.y + 1;
    panel_add(plot->arena, panel, joins);
    return true;
}

bool plot_interaction(Plot *plot, Cases cases) {
    if (!cases.x.column)
        return refuse(plot->ctx,
                      "an interaction plot needs factors; write it as `plot interaction %s ~ a + b`",
                      cases.y.name);
    Combinations found;
    if (!plot_needs_numbers(plot, cases.y, "an interaction plot", "put it after the `~`") ||
        !cases_complete(plot, &cases) || !combine(plot, &cases, true, &found))
        return false;
    Cases *means = &found.keys;
    Column *y = column_keep(plot->arena, column_new_like(plot->ctx, cases.y.column, means->count));
    means->y = (Variate){arena_printf(plot->arena, "mean of %s", cases.y.name), y};
    if (!y || !grouped_means(plot->ctx, found.by, cases.y.column->numbers, y->numbers, NULL))
        return false;
    Panel *panel = plot_panel(plot, means);
    return panel && join_means(plot, panel, means) && plot_points(plot, panel, means, true);
}
