/* What the commands that fit models, or work on them, share. */
#pragma once

#include "command/call.h"
#include "model/predict.h"

/* For the options of a command whose fits take robust errors. */
#define ROBUST_OPTIONS                                                                                       \
    {"se", OPTION_WORD, "standard errors that allow unequal variances", .words = "hc0|hc1|hc2|hc3"},         \
        {"cluster", OPTION_EXPRESSION, .summary = "standard errors that allow for rows in these groups"}, {  \
        "sampling", OPTION_FLAG, .summary = "the weights are a survey's"                                     \
    }

/* For the options of a command whose formula may have distance terms. */
#define DISTANCE_OPTIONS                                                                                     \
    {                                                                                                        \
        "simulations", OPTION_WHOLE, "draws for the simulated p of a distance term; 0 for none",             \
            .fallback = 999, .low = 0, .high = 1e7                                                           \
    }

/* Fits the statement's formula on its rows and weights, and makes the model the call's result. */
bool call_fit(Call *call, const ModelKind *kind, ModelSettings settings);
/* The same on a frame of the caller's, in the result's arena. */
bool call_fit_frame(Call *call, const ModelKind *kind, ModelFrame *frame, ModelSettings settings);

/* The model that an argument names or, if there are not so many arguments, the latest. */
const Model *call_model(const Call *call, size_t argument);

/* The predictors that `at=` names, each with its values. */
const GridAxis *call_grid_axes(const Call *call, const Model *model, size_t *count);
