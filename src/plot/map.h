/* A result's maps, as a scaling or a biplot. */
#pragma once

#include "plot/plot.h"
#include "result/map.h"

/* The dimensions across and up, from 0. With a count of 1 the map is drawn on a line; with 0, each map shows
 * its first two, or its only one. */
typedef struct {
    size_t count;
    size_t dims[2];
} Projection;

/* Those of a map's rows that are to be drawn. */
typedef struct {
    Cases cases;        /* with any groups and labels, but no places yet */
    const Rows *picked; /* from the first set */
} MapRows;

/* A panel for each map that has those dimensions, and the table `points`. `rows` is NULL for maps that have
 * none. */
bool plot_maps(Plot *plot, const Map *maps, size_t count, MapView view, Projection projection,
               const MapRows *rows);
