/* A map: sets of labelled points in a space of a few dimensions. Any result that offers one can be drawn by
 * `plot scaling` and `plot biplot`. It lives, with all that it points to, as long as its result. */
#pragma once

#include "result/result.h"

typedef enum { VIEW_SCALING, VIEW_BIPLOT, MAP_VIEWS } MapView;

typedef enum {
    SET_OF_POINTS,
    SET_OF_EITHER, /* points in a scaling, and arrows from the origin in a biplot */
    /* The rest are only in a biplot. */
    SET_OF_EXTRAS, /* points */
    SET_OF_ARROWS, /* directions: the longest are drawn, stretched to suit the first set */
    SET_OF_TIPS,   /* the same, with a point for each arrow's head */
} SetKind;

typedef struct {
    const char *name; /* for the legend; the sets of one name share a marker */
    SetKind kind;
    const Column *labels;      /* one for each point */
    const double *const *axes; /* for each dimension, the points' coordinates */
} PointSet;

struct Map {
    const char *title;
    size_t dims;
    const char *const *axis_titles;
    const PointSet *sets;
    size_t set_count;
    MapView usual;                   /* what `plot RESULT` draws */
    const char *captions[MAP_VIEWS]; /* how to read each view; may be NULL */
    /* If the first set are rows of a table, the table and those rows. Such a map is its result's only one. */
    const Table *source;
    const Rows *rows;
    const Column *groups; /* a factor that marks those rows unless `by=` is given; may be NULL */
    const char *groups_name;
};

/* Several maps are drawn side by side. */
static inline void result_add_map(Result *result, Map map) {
    *arena_push(result->arena, result->maps, result->map_count) = map;
}
