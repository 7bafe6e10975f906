/* A table of counts: rows by columns within each layer. With fewer than three factors, there is one layer,
 * and then one column. */
#pragma once

#include "result/result.h"

enum { ROW_FACTOR, COLUMN_FACTOR, LAYER_FACTOR, MOST_FACTORS };
enum { MOST_CELLS = 10000000 };

/* One two-way table. */
typedef struct {
    size_t rows, columns;
    const double *cells; /* by columns */
    const double *row_totals, *column_totals;
    double total;
} Layer;

/* It lives in the arena that it was made in. */
typedef struct {
    size_t factor_count;
    const char *names[MOST_FACTORS];
    const Levels *levels[MOST_FACTORS];
    size_t rows, columns, layer_count;
    const double *cells; /* the first factor varies fastest */
    const Layer *layers;
    Layer marginal;       /* summed over the layers */
    size_t dropped;       /* rows of data with a missing value */
    bool whole;           /* every count is a whole number */
    const double *shares; /* for one factor: what each level is expected to have, summing to 1 */
    double level;         /* of the intervals that were asked for with it */
} Counts;

/* The kind of the result of `table`, whose object is its Counts. */
extern const ResultKind counts_kind;

/* Counts the rows by the one to three columns of `factors`, of any type. `weights`, if given, are finite and
 * not negative. Levels that no row has are left out, unless `keep_unused`. */
Counts *counts_of_rows(Context *ctx, Arena *arena, const Table *factors, const double *weights,
                       bool keep_unused);

/* Cells given by columns, as the factors `row` and `column`, with levels 1, 2, ... */
Counts *counts_of_cells(Context *ctx, Arena *arena, const double *cells, size_t rows, size_t columns);

/* `layer` without the rows and columns that are empty in `guide`. */
bool layer_trim(Context *ctx, Arena *arena, const Layer *layer, const Layer *guide, Layer *trimmed);

static inline double layer_cell(const Layer *layer, size_t row, size_t column) {
    return layer->cells[column * layer->rows + row];
}

/* Under independence. */
static inline double layer_expected(const Layer *layer, size_t row, size_t column) {
    return layer->total > 0 ? layer->row_totals[row] * layer->column_totals[column] / layer->total : 0;
}

/* 0 where nothing is expected. */
static inline double pearson_residual(double observed, double expected) {
    return expected > 0 ? (observed - expected) / sqrt(expected) : 0;
}

static inline const char *counts_level(const Counts *counts, size_t factor, size_t level) {
    return levels_text(counts->levels[factor], (int32_t)level);
}
