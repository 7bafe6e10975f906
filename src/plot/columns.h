/* The kinds of plot that are made from columns. Each leaves out the cases that it cannot draw. */
#pragma once

#include "plot/plot.h"

bool plot_scatter(Plot *plot, Cases cases);
