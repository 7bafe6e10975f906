/* Some terms' part of a linear predictor. */
#pragma once

#include "model/model.h"

typedef struct {
    const Model *model;
    double *coefficients, *root; /* which give it, and its errors, from a row of the design */
} Component;

/* Of the marked terms. With an intercept, it is centred on the fitted rows, as R's predict(type = "terms")
 * has it. */
bool component_start(Context *ctx, Arena *arena, const Model *model, const bool *terms, Component *component);

/* On the rows of a frame of the model's. `errors` may be NULL. */
bool component_at(Context *ctx, const Component *component, const ModelFrame *frame, double *values,
                  double *errors);
