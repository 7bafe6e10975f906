/* An ordination's eigenvalues in order (Cattell 1966). */
#pragma once

#include "multivar/ordination.h"
#include "plot/plot.h"

bool plot_scree(Plot *plot, const Ordination *ordination);
