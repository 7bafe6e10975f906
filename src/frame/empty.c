#include "frame/empty.h"

bool column_require_values(Context *ctx, const Column *column, const char *name) {
    for (size_t row = 0; row < column->length; row++)
        if (!column_missing(column, row))
            return true;
    return column->length == 0 ||
           refuse(ctx, "`%s` is missing in every row, so none is left; do without that column", name);
}

bool table_require_values(Context *ctx, const Table *table) {
    for (size_t i = 0; i < table->count; i++)
        if (!column_require_values(ctx, table->columns[i], table_name(table, i)))
            return false;
    return true;
}
