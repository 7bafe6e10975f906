/* A log-linear model has no response: it is about which factors are associated. */
#pragma once

#include "result/explanation.h"

bool explain_cells(Explanation *out, const Result *subject);
