/* What is missing from a table: by column, by pattern, and whether at random. */
#pragma once

#include "result/result.h"

bool missingness_report(Context *ctx, const Table *data, Result *result);
