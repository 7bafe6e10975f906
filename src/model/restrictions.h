/* Wald tests of linear restrictions on a model's coefficients, such as `a == b & c == 0`. */
#pragma once

#include "model/combination.h"

/* In `equations`, a name is a coefficient if there is one so called, and otherwise a scalar. */
bool restrictions_report(const Scope *scope, const Model *model, const Node *equations, double level,
                         Result *result);
