/* Views of a fitted model. The cases are its own rows, with only their groups and labels filled in. */
#pragma once

#include "model/model.h"
#include "plot/plot.h"

bool plot_residuals(Plot *plot, const Model *model, Cases cases);
bool plot_residual_quantiles(Plot *plot, const Model *model, Cases cases);
bool plot_influence(Plot *plot, const Model *model, Cases cases);
bool plot_roc(Plot *plot, const Model *model, Cases cases);

/* For a kind that has them. */
bool plot_blups(Plot *plot, const Model *model);

typedef enum { INTERVAL_CONFIDENCE, INTERVAL_PREDICTION, INTERVAL_NONE } FitInterval;

/* Against the cases' x, which is a column that the model reads. The scope only lends its names. */
bool plot_fit(Plot *plot, const Scope *scope, const Model *model, Cases cases, FitInterval interval);
/* The same, where x may also be one of the formula's variables, such as log(dose). */
bool plot_partial(Plot *plot, const Model *model, Cases cases, FitInterval interval);

/* A part of those: the heading, "Residuals: y ~ x". */
void title_for_model(Plot *plot, const char *what, const Model *model);
