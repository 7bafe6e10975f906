/* The tests on dissimilarities, as kinds of result that `explain` can put into sentences. */
#pragma once

#include "result/result.h"

extern const ResultKind mantel_kind, permanova_kind, dispersion_kind;
