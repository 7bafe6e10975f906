/* Each row's squared Mahalanobis distance from the centroid. */
#pragma once

#include "result/result.h"

/* `data` is finite numbers, on these rows of the source. */
bool outliers_report(Context *ctx, const Table *data, const Table *source, const Rows *rows, Result *result);
