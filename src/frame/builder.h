/* Builds a small table row by row, as results need:
 *     g_autoptr(Builder) rows = builder_new(ctx, "term:text df p");
 *     builder_text(rows, "wool"); builder_numbers(rows, 1, 0.03);
 *     Table *table = builder_finish(rows);
 * Running out of memory is reported once, by builder_finish. */
#pragma once

#include "frame/table.h"

typedef struct Builder Builder;

/* `columns` are names between spaces; one that ends in ":text" is a factor, with levels as first seen. */
Builder *builder_new(Context *ctx, const char *columns);
void builder_free(Builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

/* One more column, before the first cell is given: for names that come from the data. */
void builder_column(Builder *builder, const char *name, ColumnType type);

/* Each fills the next cell; a row ends when it is full. NULL and NaN are missing. */
void builder_value(Builder *builder, Value value);
void builder_text(Builder *builder, const char *text);
void builder_array(Builder *builder, const double *numbers, size_t count);
#define builder_numbers(builder, ...)                                                                        \
    builder_array(builder, (const double[]){__VA_ARGS__},                                                    \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/* Leaves the rest of a started row missing. */
void builder_end_row(Builder *builder);

Table *builder_finish(Builder *builder);
