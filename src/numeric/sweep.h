/* The sweep operator (Goodnight 1979) on a solver's cross-products: a column enters or leaves the regression
 * at a cost that does not depend on the rows. It works in double-double, so that it loses no more than the
 * solver's safe road does, however many moves are made. */
#pragma once

#include "numeric/lsq.h"
#include "numeric/wide.h"

typedef struct Sweep Sweep;

/* Of every column, with none in the regression. */
Sweep *sweep_new(Context *ctx, Arena *arena, const LeastSquares *lsq);

/* Space for sweep_extract, with as many columns as `like` has now. */
Sweep *sweep_like(Context *ctx, Arena *arena, const Sweep *like);

/* The same regression, in which only the columns in these ranges can still move. */
void sweep_extract(const Sweep *from, const Range *ranges, size_t count, Sweep *to);

/* A column that is aliased waits, and enters by itself once others have left. */
bool sweep_add(Context *ctx, Sweep *sweep, Range columns);
bool sweep_remove(Context *ctx, Sweep *sweep, Range columns);

/* Of the columns that are in and can still move, no k can leave without raising the residual squares by at
 * least the sum of the first k `rises`. Returns how many there are: none, if columns may be aliased. */
size_t sweep_least_rises(Sweep *sweep, double *rises);

size_t sweep_rank(const Sweep *sweep);

/* The residual sum of squares, in the units of the cross-products. */
Wide sweep_residual_squares(const Sweep *sweep);
