/* An ordination as a map, for `plot scaling` and `plot biplot`. */
#include "multivar/ordination.h"

#include "result/map.h"

static void add_set(Arena *arena, PointSet **sets, size_t *count, const Coordinates *points, SetKind kind) {
    if (points->dims > 0)
        *arena_push(arena, *sets, *count) =
            (PointSet){points->legend, kind, points->names, (const double *const *)points->axes};
}

static const char *biplot_caption(const Ordination *ordination) {
    if (ordination->predictors.dims > 0)
        return "Each variable grows along its arrow, and a longer one fits better.";
    if (ordination->loadings.dims == 0)
        return NULL;
    if (!ordination->loadings_are_points)
        return ordination->constrained ? "Each column grows from the origin towards its mark."
                                       : "Each column grows along its arrow.";
    return "A row and a column go together if they lie the same way from the origin.";
}

/* At unit variance, the columns would crowd the rows into the middle of the map. */
static Coordinates in_principal_coordinates(Arena *arena, const Ordination *ordination) {
    Coordinates points = ordination->loadings;
    points.axes = arena_make(arena, double *, points.dims);
    for (size_t k = 0; k < points.dims; k++) {
        points.axes[k] = arena_make(arena, double, points.names->length);
        for (size_t j = 0; j < points.names->length; j++)
            points.axes[k][j] = ordination->loadings.axes[k][j] * sqrt(ordination->eigenvalues[k]);
    }
    return points;
}

void ordination_offer_map(const Ordination *ordination, Result *result) {
    Arena *arena = result->arena;
    size_t dims = ordination->scores.dims, count = 0;
    const char **titles = arena_make(arena, const char *, dims);
    for (size_t k = 0; k < dims; k++)
        titles[k] = ordination_axis_title(arena, ordination, k);
    /* Where terms have the arrows, those of the columns would only tangle with them. */
    SetKind columns = !ordination->source               ? SET_OF_POINTS
                      : ordination->loadings_are_points ? SET_OF_EXTRAS
                      : ordination->constrained         ? SET_OF_TIPS
                                                        : SET_OF_ARROWS;
    Coordinates loadings = ordination->constrained && ordination->loadings_are_points
                               ? in_principal_coordinates(arena, ordination)
                               : ordination->loadings;
    PointSet *sets = NULL;
    add_set(arena, &sets, &count, &ordination->scores, SET_OF_POINTS);
    add_set(arena, &sets, &count, &loadings, columns);
    add_set(arena, &sets, &count, &ordination->centroids, SET_OF_EXTRAS);
    add_set(arena, &sets, &count, &ordination->predictors, SET_OF_ARROWS);
    const char *caption = biplot_caption(ordination);
    result_add_map(result,
                   (Map){ordination->title,
                         dims,
                         titles,
                         sets,
                         count,
                         count > 1 ? VIEW_BIPLOT : VIEW_SCALING,
                         {[VIEW_SCALING] = ordination->source ? NULL : caption, [VIEW_BIPLOT] = caption},
                         .source = ordination->source,
                         .rows = ordination->rows});
}
