/* What the kinds of plot share: axes, points, and the table of them. */
#include "plot/plot.h"

#include "base/text.h"

enum { MOST_NAMED_CURVES = 7 };

double *plot_numbers(Plot *plot, size_t count, Variate *variate) {
    Column *column = column_keep(plot->arena, column_new(plot->ctx, TYPE_NUMBER, count));
    if (variate)
        variate->column = column;
    return column ? column->numbers : NULL;
}

const double *plot_keep(Plot *plot, const double *values, size_t count) {
    return memcpy(arena_make(plot->arena, double, count), values, count * sizeof *values);
}

const double *plot_places(Plot *plot, Variate variate) {
    const Column *column = variate.column;
    if (column->type != TYPE_FACTOR)
        return column->numbers;
    double *places = plot_numbers(plot, column->length, NULL);
    for (size_t i = 0; places && i < column->length; i++)
        places[i] = column->codes[i];
    return places;
}

bool plot_axis(Plot *plot, Axis *axis, char letter, Variate variate) {
    const AxisWish *wish = letter == 'x' ? &plot->x : &plot->y;
    ColumnType type = variate.column ? variate.column->type : TYPE_NUMBER;
    if ((wish->log && type != TYPE_NUMBER) || (wish->limited && type == TYPE_FACTOR))
        return refuse(plot->ctx, "`%s` is on the %c axis, and a %s has no %s; %s", variate.name, letter,
                      type_name(type), wish->log ? "log scale" : "limits",
                      letter == 'x' ? "the other axis takes `log=y` and `ylim=`"
                                    : "the other axis takes `log=x` and `xlim=`");
    const char *label = wish->label ? wish->label : variate.name;
    *axis = (Axis){.label = label && *label ? arena_text(plot->arena, label) : NULL,
                   .scale = type == TYPE_FACTOR ? SCALE_CATEGORY
                            : type == TYPE_DATE ? SCALE_DATE
                            : wish->log         ? SCALE_LOG
                                                : SCALE_LINEAR,
                   .categories = type == TYPE_FACTOR ? variate.column->levels : NULL,
                   .range = wish->limited ? wish->limits : EMPTY_EXTENT,
                   .fixed = wish->limited};
    return true;
}

Panel *plot_panel(Plot *plot, const Cases *cases) {
    Figure *figure = plot->figure;
    Panel *panel = figure_set_panels(plot->arena, figure, 1, 1);
    if (cases->group.column) {
        figure->groups = cases->group.column->levels;
        figure->legend = arena_text(plot->arena, cases->group.name);
    }
    return plot_axis(plot, &panel->x, 'x', cases->x) && plot_axis(plot, &panel->y, 'y', cases->y) ? panel
                                                                                                  : NULL;
}

Panel *plot_panel_sideways(Plot *plot, const Cases *cases) {
    Panel *panel = plot_panel(plot, cases);
    if (panel)
        *panel = (Panel){.x = panel->y, .y = panel->x};
    plot->figure->legend = NULL;
    return panel;
}

bool plot_point_marks(Plot *plot, const Cases *cases, Marks *points) {
    enum { MOST_LABELLED_UNASKED = 32 };
    *points =
        (Marks){MARK_POINTS,
                cases->count,
                plot_places(plot, cases->x),
                plot_places(plot, cases->y),
                .groups = cases->group.column ? cases->group.column->codes : NULL,
                .labels = plot->label_all || cases->count <= MOST_LABELLED_UNASKED ? cases->labels : NULL,
                .rows = cases->rows};
    return points->x && points->y;
}

bool plot_points(Plot *plot, Panel *panel, const Cases *cases, bool strong) {
    Marks points;
    if (!plot_point_marks(plot, cases, &points))
        return false;
    points.strong = strong;
    panel_add(plot->arena, panel, points);
    return plot_report(plot, cases);
}

void plot_note_outside(Plot *plot, size_t rows) {
    if (rows)
        result_note(plot->result, "%zu row%s outside the limits.", rows, rows == 1 ? " lies" : "s lie");
}

static bool within(const AxisWish *wish, const Column *column, size_t i) {
    return !wish->limited ||
           (column->numbers[i] >= wish->limits.low && column->numbers[i] <= wish->limits.high);
}

static bool keep_within_limits(Plot *plot, Cases *cases) {
    g_autoptr(Rows) kept = rows_new(plot->ctx, cases->count);
    if (!kept)
        return false;
    kept->count = 0;
    for (size_t i = 0; i < cases->count; i++)
        if (within(&plot->x, cases->x.column, i) && within(&plot->y, cases->y.column, i))
            kept->at[kept->count++] = (Row)i;
    plot_note_outside(plot, cases->rows ? cases->count - kept->count : 0);
    return cases_take(plot, cases, kept);
}

static Column *or_missing(Context *ctx, const Column *column, size_t count) {
    return column ? column_ref(column) : column_filled(ctx, value_text(NULL), count);
}

bool plot_report(Plot *plot, const Cases *all) {
    Context *ctx = plot->ctx;
    Cases cases = *all;
    if ((plot->x.limited || plot->y.limited) && !keep_within_limits(plot, &cases))
        return false;
    g_autoptr(Table) table = table_new(cases.count);
    double *rows = table_set(ctx, table, "x", column_ref(cases.x.column)) &&
                           table_set(ctx, table, "y", column_ref(cases.y.column)) &&
                           table_set(ctx, table, "group", or_missing(ctx, cases.group.column, cases.count)) &&
                           table_set(ctx, table, "label", or_missing(ctx, cases.labels, cases.count))
                       ? table_add_numbers(ctx, table, "row")
                       : NULL;
    for (size_t i = 0; rows && cases.rows && i < cases.count; i++)
        rows[i] = cases.rows->at[i] == NO_ROW ? NAN : cases.rows->at[i] + 1.0;
    return rows && result_table(plot->result, "points", g_steal_pointer(&table));
}

const int32_t *plot_one_group(Plot *plot, int32_t group) {
    return group == NO_GROUP ? NULL : memcpy(arena_make(plot->arena, int32_t, 1), &group, sizeof group);
}

bool plot_add_curve(Plot *plot, Panel *panel, const double *x, const double *y, size_t count, int32_t group) {
    const int32_t *groups = plot_one_group(plot, group);
    panel_add(plot->arena, panel, (Marks){MARK_LINE, count, x, y, .groups = groups, .one_group = true});
    if (!groups || plot->figure->groups->count > MOST_NAMED_CURVES)
        return true;
    Value name = value_text(levels_text(plot->figure->groups, group));
    const Column *label = column_keep(plot->arena, column_filled(plot->ctx, name, 1));
    if (label)
        panel_add(plot->arena, panel,
                  (Marks){MARK_LABELS, 1, x + count - 1, y + count - 1, .groups = groups, .labels = label});
    return label;
}

void plot_caption(Plot *plot, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vprintf(plot->arena, format, arguments);
    va_end(arguments);
    const char *before = plot->figure->caption;
    plot->figure->caption = before ? arena_printf(plot->arena, "%s %s", before, sentence) : sentence;
}
