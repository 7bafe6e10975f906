/* The design matrix of a model frame: its columns as R codes them, handed out in blocks and never stored. */
#pragma once

#include "formula/model_frame.h"
#include "numeric/tall.h"

typedef struct DenseColumn DenseColumn;
typedef struct SlotSource SlotSource;

typedef struct {
    TallMatrix matrix;
    const ModelFrame *frame;
    const char **names;  /* of the columns: "(Intercept)", "x", "wool[B]:tension[M]" */
    size_t *term_starts; /* term t has the columns from term_starts[t] up to term_starts[t + 1] */
    bool *contrasted;    /* for each variable: some term compares its levels, so it has a reference */
    const DenseColumn *dense;
    const SlotSource *slots;
} Design;

/* With `sum_to_zero`, every factor is coded so, whatever its own coding. Distance terms get no columns here.
 * It borrows from the frame. */
Design *design_new(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero);
