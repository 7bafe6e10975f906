/* Observed counts against expected ones: those of independence within each layer, or for one factor its
 * shares. Empty rows and columns take no part. */
#pragma once

#include "base/random.h"
#include "stats/counts/counts.h"

typedef struct {
    double pearson, likelihood_ratio;
    double yates; /* has a meaning for two rows by two columns */
    double df;
    size_t cells, small_cells; /* those that take part, and those of them expected to hold fewer than 5 */
} Discrepancy;

typedef struct {
    double observed, expected;
    double pearson, adjusted; /* residuals; Haberman's adjusted ones have variance 1 */
} CellFit;

Discrepancy layer_discrepancy(const Layer *layer);
/* Summed over the layers. */
Discrepancy counts_discrepancy(const Counts *counts);

CellFit counts_cell_fit(const Counts *counts, size_t row, size_t column, size_t layer);

/* The table `cells`: the factors, then observed, expected, residuals and percentages. */
Table *counts_cells_table(Context *ctx, const Counts *counts);

/* The p of Pearson's statistic among random tables with the same margins. The counts are whole. */
bool counts_simulate(Context *ctx, const Counts *counts, size_t simulations, Random *random, double *p);
