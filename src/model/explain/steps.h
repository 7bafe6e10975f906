/* The values of a predictor between which its effect is told. */
#pragma once

#include "model/margins.h"
#include "result/explanation.h"

typedef struct {
    enum {
        BY_LEVELS, /* a factor, or a number with two values: each against the first */
        BY_STEP,   /* the model is straight in it, or in its logarithm: one step from its centre */
        BY_CURVE,  /* from a low value to the middle, and from there to a high one */
    } how;
    Setting setting;
    const char *step; /* "10 higher", "twice as high" */
    double low, high; /* of a number, in the fitted rows */
} Steps;

/* `within` is the predictor that its effect depends on, if there is one. */
bool steps_of(Explanation *out, const Margins *margins, const Predictor *predictor, Setting within,
              Steps *steps);

/* The values at which to show a predictor that another's effect depends on: its levels, or a low and a high
 * one. */
bool steps_within(Explanation *out, const Predictor *predictor, Setting *setting);

/* `count` values from `low` to `high`, evenly spaced. */
Setting steps_across(Explanation *out, const Predictor *predictor, double low, double high, size_t count);

/* "cyl", for `factor(cyl)`. */
const char *steps_name(Explanation *out, const Predictor *predictor);

/* "wool = B", "x = 2.5" or "(x > 3) = true". */
const char *steps_label(Explanation *out, Setting setting, size_t index);
