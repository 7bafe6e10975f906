/* Plots of what is made from a distance matrix. */
#pragma once

#include "multivar/clustering.h"
#include "multivar/scaling.h"
#include "plot/plot.h"

/* The cases are the tree's rows, with any groups and labels. */
bool plot_dendrogram(Plot *plot, const Clustering *tree, Cases cases);

bool plot_shepard(Plot *plot, const Scaling *scaling);
