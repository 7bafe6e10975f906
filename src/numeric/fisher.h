/* Fisher's exact test of a two-way table. */
#pragma once

#include "base/context.h"

/* The chance of the tables with these margins that are no more likely than this one. `cells` are whole
 * numbers, by columns, with no empty row or column. A table that would take too long is refused. */
bool fisher_exact(Context *ctx, const double *cells, size_t rows, size_t columns, double *p);
