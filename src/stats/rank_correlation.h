/* Correlations by ranks. Each pair uses the rows where both are present. Outputs are whole matrices. */
#pragma once

#include "numeric/comoments.h"

/* No value may be missing. */
bool spearman_complete(Context *ctx, Variables x, double *rho);
bool spearman_pairwise(Context *ctx, Variables x, double *rho, double *counts);

/* Tau-b, and its two-sided p from the normal approximation, corrected for ties. */
bool kendall_pairwise(Context *ctx, Variables x, double *tau, double *counts, double *p);
