/* A dendrogram can be drawn again, to fit a pane or to open its branches. */
#pragma once

#include "multivar/clustering.h"
#include "plot/plot.h"

/* The cases are the tree's rows, with any groups and labels. */
bool plot_dendrogram(Plot *plot, const Clustering *tree, Cases cases);

size_t dendrogram_size(const struct Dendrogram *dendrogram);

/* A copy of a dendrogram's figure that shows the rows at some `places` along the tree, as at most `lines`
 * leaves. It is in the arena; NULL if memory ran out. */
const Figure *dendrogram_refit(Context *ctx, Arena *arena, const Figure *figure, Range places, size_t lines);

/* The places of the rows in a leaf of the panel. */
Range dendrogram_leaf(const Panel *panel, size_t leaf);
