/* A table of a result that is too large to keep. Its cells are worked out when they are shown or used. */
#pragma once

#include "result/result.h"

struct DeferredTable {
    const char *name;
    const Table *outline; /* every column's name, but the cells of only the first, which names the rows */
    double (*cell)(const void *source, size_t row, size_t column); /* counting from 0 after the first */
    const void *source;
};

/* An outline with one column for each name; a name that is taken gets _2, _3, ... */
Table *deferred_outline(Context *ctx, const char *key_name, const Column *keys, const Column *names);

/* The outline and the source must last as long as the result. */
void result_defer_table(Result *result, DeferredTable table);
/* NULL if there is none of that name. */
const DeferredTable *result_find_deferred(const Result *result, const char *name);

Value deferred_value(const DeferredTable *table, size_t row, size_t position);
/* The whole table. */
Table *deferred_make(Context *ctx, const DeferredTable *table);
