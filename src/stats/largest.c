#include "stats/largest.h"

Rows *largest_rows(Context *ctx, const double *values, size_t count, size_t most) {
    Rows *rows = rows_new(ctx, most);
    size_t found = 0;
    double threshold = -INFINITY;
    for (size_t row = 0; rows && most > 0 && row < count; row++) {
        if (!(values[row] > threshold))
            continue;
        size_t at = found < most ? found++ : most - 1;
        for (; at > 0 && values[rows->at[at - 1]] < values[row]; at--)
            rows->at[at] = rows->at[at - 1];
        rows->at[at] = (Row)row;
        threshold = found == most ? values[rows->at[most - 1]] : -INFINITY;
    }
    if (rows)
        rows->count = found;
    return rows;
}
