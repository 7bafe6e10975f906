#include "plot/map.h"

#include "base/text.h"
#include "frame/builder.h"

/* More points than this are a cloud, which is labelled only where there is room. */
enum { MOST_LANDMARKS = 150 };

typedef struct {
    Plot *plot;
    MapView view;
    Levels *groups;
    Builder *points;
} Atlas;

static bool is_shown(const PointSet *set, MapView view) {
    return set->kind != SET_OF_ARROWS || view == VIEW_BIPLOT;
}

static bool add_set(Atlas *atlas, Panel *panel, const PointSet *set, Projection projection, bool landmarks) {
    Plot *plot = atlas->plot;
    size_t count = set->labels->length;
    int32_t group = levels_add(plot->ctx, atlas->groups, set->name);
    const double *zeros = arena_array(plot->ctx, plot->arena, double, count);
    if (group == NO_LEVEL || !zeros)
        return false;
    bool line = projection.count == 1,
         arrows = set->kind != SET_OF_POINTS && atlas->view == VIEW_BIPLOT && !line;
    Marks marks = {arrows ? MARK_ARROWS : MARK_POINTS,
                   count,
                   set->axes[projection.dims[0]],
                   line ? zeros : set->axes[projection.dims[1]],
                   arrows ? zeros : NULL,
                   arrows ? zeros : NULL,
                   .groups = plot_one_group(plot, group),
                   .one_group = true,
                   .labels = landmarks || count <= MOST_LANDMARKS ? set->labels : NULL,
                   .landmarks = landmarks};
    panel_add(plot->arena, panel, marks);
    for (size_t i = 0; i < count; i++) {
        builder_numbers(atlas->points, marks.x[i], marks.y[i]);
        builder_text(atlas->points, set->name);
        builder_text(atlas->points, value_label(column_value(set->labels, i), &(NumberText){0}));
    }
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
    size_t points = 0;
    for (const PointSet *set = map->sets; set < map->sets + map->set_count; set++)
        points += is_shown(set, atlas->view) ? set->labels->length : 0;
    for (const PointSet *set = map->sets; set < map->sets + map->set_count; set++)
        if (is_shown(set, atlas->view) && !add_set(atlas, panel, set, projection, points <= MOST_LANDMARKS))
            return false;
    return true;
}

static bool report_points(const Atlas *atlas) {
    const Table *table = table_keep(atlas->plot->scratch, builder_finish(atlas->points));
    return table && plot_report(atlas->plot, &(Cases){table->rows,
                                                      {"x", table->columns[0]},
                                                      {"y", table->columns[1]},
                                                      {"group", table->columns[2]},
                                                      table->columns[3]});
}

bool plot_maps(Plot *plot, const Map *maps, size_t count, MapView view, Projection projection) {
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
    Atlas atlas = {plot, view, arena_own(plot->arena, levels_new(), levels_unref), points};
    Panel *panel = figure_set_panels(plot->arena, figure, shown, planes > 1 ? 2 : 1);
    for (const Map *map = maps; map < maps + count; map++) {
        if (map->dims < needed)
            continue;
        *(shown == 1 ? &figure->title : &panel->title) = map->title;
        if (!draw_map(&atlas, panel++, map, projection))
            return false;
    }
    figure->groups = atlas.groups;
    figure->legend = atlas.groups->count > 1 ? "" : NULL;
    figure->caption = maps->captions[view];
    return report_points(&atlas);
}
