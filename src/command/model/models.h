/* What the commands that fit models, or work on them, share. */
#pragma once

#include "command/call.h"
#include "model/model.h"

/* Fits the statement's formula on its rows and weights, and makes the model the call's result. */
bool call_fit(Call *call, const ModelKind *kind, ModelSettings settings);

/* The model that an argument names or, if there are not so many arguments, the latest. */
const Model *call_model(const Call *call, size_t argument);
