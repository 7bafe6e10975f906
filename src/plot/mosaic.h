/* Mosaics of tables of counts. */
#pragma once

#include "model/model.h"
#include "plot/plot.h"
#include "stats/counts/counts.h"

/* Shaded by the residuals that `table` gives. */
bool plot_mosaic_of_counts(Plot *plot, const Counts *counts);

/* Shaded by the residuals of a model that was fitted to cells. */
bool plot_mosaic_of_model(Plot *plot, const Model *model);

/* Whether it was fitted to cells, and those are few enough to draw. */
bool model_suits_mosaic(const Model *model);
