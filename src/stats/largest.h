/* The few largest of many values, in one pass. */
#pragma once

#include "frame/table.h"

/* The positions of the `most` largest values, largest first; missing ones are passed over. */
Rows *largest_rows(Context *ctx, const double *values, size_t count, size_t most);
