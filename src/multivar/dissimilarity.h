/* Dissimilarities between the rows of a table. */
#pragma once

#include "multivar/row_names.h"
#include "numeric/triangle.h"

#define MEASURE_WORDS "euclidean|manhattan|minkowski|canberra|bray|kulczynski|chisq|jaccard|sorensen|gower"

/* In the order of the words. */
typedef enum {
    MEASURE_EUCLIDEAN,
    MEASURE_MANHATTAN,
    MEASURE_MINKOWSKI,
    MEASURE_CANBERRA,
    MEASURE_BRAY,
    MEASURE_KULCZYNSKI,
    MEASURE_CHISQ,
    MEASURE_JACCARD,
    MEASURE_SORENSEN,
    MEASURE_GOWER,
} Measure;

/* "Bray-Curtis dissimilarities" */
const char *measure_title(Measure measure);
/* Whether it is always the straight-line distance between some points. */
bool measure_is_euclidean(Measure measure);

/* The first row of zeros, if the measure puts such a row at 1 from every other; else NO_ROW. */
size_t measure_empty_row(Measure measure, const Table *data);

/* Fills in a triangle of the table's size. No value may be infinite, and only Gower's measure takes factors
 * and missing values. `names` has a name for each row, for refusals. */
bool dissimilarities_compute(Context *ctx, const Table *data, const Column *names, Measure measure,
                             double power, Triangle triangle);

/* The same from columns that already are a square matrix, whole or as one of its triangles. */
bool dissimilarities_read(Context *ctx, const Table *data, const Column *names, Triangle triangle);
