#include "plot/map.h"

#include "base/text.h"
#include "frame/builder.h"
#include "frame/factor.h"
#include "stats/largest.h"

/* More points than this are a cloud, which is labelled only where there is room. Rows are one sooner, unless
 * their labels were asked for. */
enum { MOST_LANDMARKS = 150, MOST_ROWS_NAMED_UNASKED = 50, MOST_DIRECTIONS = 12 };

typedef struct {
    Plot *plot;
    MapView view;
    Levels *groups;
    Builder *points; /* but for rows */
    const MapRows *rows;
    Cases drawn_rows;
} Atlas;

static bool is_shown(const PointSet *set, MapView view) {
    return set->kind < SET_OF_EXTRAS || view == VIEW_BIPLOT;
}

/* Gives the cases the places of some of a set's points. On a line, y is 0. */
static bool locate(Plot *plot, const PointSet *set, Projection projection, const Rows *picked, double stretch,
                   Cases *cases) {
    double *x = plot_numbers(plot, cases->count, &cases->x),
           *y = x ? plot_numbers(plot, cases->count, &cases->y) : NULL;
    for (size_t i = 0; y && i < cases->count; i++) {
        x[i] = stretch * set->axes[projection.dims[0]][rows_at(picked, i)];
        y[i] = projection.count == 1 ? 0 : stretch * set->axes[projection.dims[1]][rows_at(picked, i)];
    }
    return y;
}

static double length_of(const PointSet *set, Projection projection, size_t i) {
    return hypot(set->axes[projection.dims[0]][i],
                 projection.count == 1 ? 0 : set->axes[projection.dims[1]][i]);
}

/* Longest first. */
static Rows *longest_directions(Plot *plot, const PointSet *set, Projection projection) {
    size_t count = set->labels->length;
    mem_auto double *lengths = mem_new(plot->ctx, double, count);
    for (size_t i = 0; lengths && i < count; i++)
        lengths[i] = length_of(set, projection, i);
    Rows *best = lengths ? largest_rows(plot->ctx, lengths, count, MOST_DIRECTIONS) : NULL;
    if (!arena_own(plot->scratch, best, rows_unref))
        return NULL;
    if (count > MOST_DIRECTIONS)
        result_note(plot->result, "Of the %zu %s, the %d that go most with these axes are drawn.", count,
                    set->name, MOST_DIRECTIONS);
    return best;
}

/* How far a direction may be stretched within a range. A range that is narrow, or lies to one side, may grow
 * to `least` each way. */
static double room_for(double coordinate, Extent range, double least) {
    return coordinate == 0 ? INFINITY
                           : fmax(coordinate > 0 ? range.high : -range.low, least) / fabs(coordinate);
}

static double stretch_for(const Panel *panel, const PointSet *set, Projection projection,
                          const Rows *picked) {
    Extent x = panel->x.range, y = panel->y.range;
    double least = fmax(x.high - x.low, y.high - y.low) / 6, stretch = INFINITY;
    for (size_t i = 0; i < picked->count; i++)
        for (size_t k = 0; k < projection.count; k++)
            stretch = fmin(stretch, room_for(set->axes[projection.dims[k]][picked->at[i]], k ? y : x, least));
    return stretch > 0 && isfinite(stretch) ? 0.9 * stretch : 1;
}

static bool add_set(Atlas *atlas, Panel *panel, const PointSet *set, Projection projection, bool landmarks) {
    Plot *plot = atlas->plot;
    bool directions = set->kind >= SET_OF_ARROWS;
    bool arrows = (set->kind == SET_OF_EITHER || set->kind == SET_OF_ARROWS) && atlas->view == VIEW_BIPLOT &&
                  projection.count > 1;
    const Rows *picked = directions ? longest_directions(plot, set, projection) : NULL;
    if (directions && !picked)
        return false;
    Cases cases = {picked ? picked->count : set->labels->length,
                   .labels = column_keep(plot->arena, column_take(plot->ctx, set->labels, picked))};
    const double *zeros = arrows ? arena_array(plot->ctx, plot->arena, double, cases.count) : NULL;
    bool keyed = !(arrows && directions);
    int32_t group = keyed ? levels_add(plot->ctx, atlas->groups, set->name) : NO_GROUP;
    if (!cases.labels || (arrows && !zeros) || (keyed && group == NO_LEVEL) ||
        !locate(plot, set, projection, picked, directions ? stretch_for(panel, set, projection, picked) : 1,
                &cases))
        return false;
    landmarks |= directions;
    Marks marks = {arrows ? MARK_ARROWS : MARK_POINTS,
                   cases.count,
                   cases.x.column->numbers,
                   cases.y.column->numbers,
                   zeros,
                   zeros,
                   .groups = plot_one_group(plot, group),
                   .one_group = true,
                   .labels = landmarks || cases.count <= MOST_LANDMARKS ? cases.labels : NULL,
                   .landmarks = landmarks};
    panel_add(plot->arena, panel, marks);
    for (size_t i = 0; i < cases.count; i++) {
        builder_numbers(atlas->points, marks.x[i], marks.y[i]);
        builder_text(atlas->points, set->name);
        builder_text(atlas->points, value_label(column_value(cases.labels, i), &(NumberText){0}));
    }
    return true;
}

/* On one line, a crowd of one group would hide another's, so a few groups get a line each. */
static bool part_groups(Plot *plot, Marks *marks, int32_t groups) {
    enum { MOST_LINES = 7 };
    if (groups > MOST_LINES)
        return true;
    double *y = arena_array(plot->ctx, plot->arena, double, marks->count);
    int32_t top = groups / 2;
    for (size_t i = 0; y && i < marks->count; i++)
        y[i] = top - marks_group(marks, i);
    marks->y = y;
    return y;
}

/* Their groups come first in the legend, and so keep their codes. */
static bool add_rows(Atlas *atlas, Panel *panel, const PointSet *set, Projection projection) {
    Plot *plot = atlas->plot;
    Cases *cases = &atlas->drawn_rows;
    *cases = atlas->rows->cases;
    Marks marks;
    if (!locate(plot, set, projection, atlas->rows->picked, 1, cases) || !cases_complete(plot, cases) ||
        !plot_point_marks(plot, cases, &marks))
        return false;
    const Levels *groups = cases->group.column ? cases->group.column->levels : NULL;
    for (int32_t group = 0; group < (groups ? groups->count : 1); group++)
        if (levels_add(plot->ctx, atlas->groups, groups ? levels_text(groups, group) : set->name) == NO_LEVEL)
            return false;
    marks.landmarks = cases->count <= (plot->label_all ? MOST_LANDMARKS : MOST_ROWS_NAMED_UNASKED);
    if (marks.landmarks)
        marks.labels = cases->labels;
    if (marks.landmarks && !groups) {
        marks.groups = plot_one_group(plot, 0);
        marks.one_group = true;
    }
    if (panel->y.hidden && groups && !marks.landmarks && !part_groups(plot, &marks, groups->count))
        return false;
    panel_add(plot->arena, panel, marks);
    return true;
}

static bool draw_map(Atlas *atlas, Panel *panel, const Map *map, Projection projection) {
    Plot *plot = atlas->plot;
    if (projection.count == 0)
        projection = (Projection){MIN(map->dims, 2), {0, 1}};
    bool line = projection.count == 1;
    if (!plot_axis(plot, &panel->x, 'x', (Variate){map->axis_titles[projection.dims[0]]}) ||
        (!line && !plot_axis(plot, &panel->y, 'y', (Variate){map->axis_titles[projection.dims[1]]})))
        return false;
    panel->equal_scales = !line;
    panel->y.hidden = line;
    const double *origin = COORDINATES(plot, 0);
    panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, line ? NULL : origin, origin, .guide = true});
    if (atlas->rows && !add_rows(atlas, panel, map->sets, projection))
        return false;
    const PointSet *first = map->sets + (atlas->rows != NULL), *end = map->sets + map->set_count;
    size_t points = 0;
    for (const PointSet *set = first; set < end; set++)
        points += is_shown(set, atlas->view) && set->kind < SET_OF_ARROWS ? set->labels->length : 0;
    for (const PointSet *set = first; set < end; set++)
        if (is_shown(set, atlas->view) && !add_set(atlas, panel, set, projection, points <= MOST_LANDMARKS))
            return false;
    return true;
}

/* Puts more cells under a column of the rows, which may be NULL; as texts, unless both are numbers. */
static bool extend(Plot *plot, size_t rows, const Column **column, Column *more) {
    Context *ctx = plot->ctx;
    g_autoptr(Column) own = !*column                    ? column_filled(ctx, value_text(NULL), rows)
                            : more->type == TYPE_FACTOR ? factor_of(ctx, *column)
                                                        : column_ref(*column);
    return own && (*column = column_keep(plot->arena, column_stack(ctx, (Column *[]){own, more}, 2)));
}

static bool report_points(const Atlas *atlas) {
    Plot *plot = atlas->plot;
    const Table *table = table_keep(plot->scratch, builder_finish(atlas->points));
    if (!table)
        return false;
    Column *const *others = table->columns;
    if (!atlas->rows)
        return plot_report(
            plot, &(Cases){table->rows, {"x", others[0]}, {"y", others[1]}, {"group", others[2]}, others[3]});
    Cases all = atlas->drawn_rows;
    if (table->rows == 0)
        return plot_report(plot, &all);
    size_t count = all.count;
    all.count += table->rows;
    if (!plot->label_all && count > MOST_LANDMARKS)
        all.labels = NULL;
    Rows *rows = arena_own(plot->scratch, rows_new(plot->ctx, all.count), rows_unref);
    for (size_t i = 0; rows && i < all.count; i++)
        rows->at[i] = i < count ? all.rows->at[i] : NO_ROW;
    all.rows = rows;
    return rows && extend(plot, count, &all.x.column, others[0]) &&
           extend(plot, count, &all.y.column, others[1]) &&
           extend(plot, count, &all.group.column, others[2]) && extend(plot, count, &all.labels, others[3]) &&
           plot_report(plot, &all);
}

bool plot_maps(Plot *plot, const Map *maps, size_t count, MapView view, Projection projection,
               const MapRows *rows) {
    size_t needed =
        projection.count == 0 ? 1 : 1 + MAX(projection.dims[0], projection.dims[projection.count - 1]);
    size_t shown = 0, most = 0, planes = 0;
    for (const Map *map = maps; map < maps + count; map++) {
        most = MAX(most, map->dims);
        shown += map->dims >= needed;
        planes += map->dims >= MAX(needed, 2) && projection.count != 1;
    }
    if (shown == 0)
        return refuse(plot->ctx,
                      "the map has %zu dimension%s, so there is no dimension %zu; choose others with `dims=`",
                      most, text_plural(most), needed);
    if (shown < count)
        result_note(plot->result, "Maps without dimension %zu are left out.", needed);
    Figure *figure = plot->figure;
    g_autoptr(Builder) points = builder_new(plot->ctx, "x y group:text label:text");
    Atlas atlas = {plot, view, levels_new(), points, rows};
    arena_own(plot->arena, atlas.groups, levels_unref);
    Panel *panel = figure_set_panels(plot->arena, figure, shown, planes > 1 ? 2 : 1);
    for (const Map *map = maps; map < maps + count; map++) {
        if (map->dims < needed)
            continue;
        *(shown == 1 ? &figure->title : &panel->title) = map->title;
        if (!draw_map(&atlas, panel++, map, projection))
            return false;
    }
    figure->groups = atlas.groups;
    figure->legend = rows && rows->cases.group.column ? rows->cases.group.name
                     : atlas.groups->count > 1        ? ""
                                                      : NULL;
    figure->caption = rows && planes == 0 ? NULL : maps->captions[view]; /* a line has no arrows */
    return report_points(&atlas);
}
