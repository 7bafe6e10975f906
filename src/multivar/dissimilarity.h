/* Dissimilarities between the rows of a table. */
#pragma once

#include "multivar/row_names.h"
#include "numeric/triangle.h"

typedef struct Measure Measure;

/* NULL past the last, or for an unknown name. */
const char *measure_name_at(size_t index);
const Measure *measure_named(const char *name);

/* "Bray-Curtis dissimilarities" */
const char *measure_title(const Measure *measure);
/* Whether it is always the straight-line distance between some points. */
bool measure_is_euclidean(const Measure *measure);
bool measure_has_power(const Measure *measure);
/* Whether it takes factors and missing values. */
bool measure_takes_anything(const Measure *measure);

/* The first row of zeros, if the measure puts such a row at 1 from every other; else NO_ROW. */
size_t measure_empty_row(const Measure *measure, const Table *data);

/* Fills in a triangle of the table's size. No value may be infinite. `names` has a name for each row, for
 * refusals. */
bool dissimilarities_compute(Context *ctx, const Table *data, const Column *names, const Measure *measure,
                             double power, Triangle triangle);

/* The same from columns that already are a square matrix, whole or as one of its triangles. */
bool dissimilarities_read(Context *ctx, const Table *data, const Column *names, Triangle triangle);
