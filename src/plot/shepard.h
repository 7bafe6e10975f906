/* A scaling's distances against the dissimilarities that they stand for. */
#pragma once

#include "multivar/scaling.h"
#include "plot/plot.h"

bool plot_shepard(Plot *plot, const Scaling *scaling);
