/* A column that is missing in every row leaves no rows to work on, and the refusal should name it. */
#pragma once

#include "frame/table.h"

/* A column with no rows passes. */
bool column_require_values(Context *ctx, const Column *column, const char *name);
bool table_require_values(Context *ctx, const Table *table);
