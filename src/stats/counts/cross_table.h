/* The printed form of a table of counts: rows across columns, with margins. */
#pragma once

#include "stats/counts/counts.h"

typedef enum {
    CROSS_ROW_PERCENT,
    CROSS_COLUMN_PERCENT,
    CROSS_TOTAL_PERCENT,
    CROSS_COUNTS,
    CROSS_EXPECTED,
    CROSS_RESIDUALS,
} CrossContent;

/* For two or three factors. */
bool cross_table_show(Context *ctx, const Counts *counts, CrossContent content, Result *result);

/* For one factor: each level's count, percentage, expected count and residual. */
bool frequency_table_show(Context *ctx, const Counts *counts, Result *result);
