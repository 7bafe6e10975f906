/* The multivariate tests, as kinds of result that `explain` can put into sentences. */
#pragma once

#include "result/result.h"

extern const ResultKind mantel_kind, permanova_kind, dispersion_kind, envfit_kind, manova_kind, cancor_kind,
    outliers_kind, missing_kind;

/* The terms of a sequential table of permutation tests. A term's share is its `column` over `total`. */
void explain_terms(Explanation *out, const Table *anova, const char *column, double total);
