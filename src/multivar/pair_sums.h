/* The inner loops of the dissimilarities: a sum over the columns for each pair of rows, a tile at a time. */
#pragma once

#include <stddef.h>

/* Rows are stored in panels. A panel has the first column of all its rows, then the second, and so on. */
enum { PANEL_ROWS = 16, TILE_ROWS = 4 };

typedef struct {
    const double *left;  /* TILE_ROWS rows within a panel */
    const double *right; /* a whole panel */
    size_t columns;
    double power;
    double values[TILE_ROWS][PANEL_ROWS];
} PairTile;

/* Each fills in `values`, with x from the left and y from the right. */
typedef void (*PairSum)(PairTile *tile);

void sum_gaps(PairTile *tile);    /* Σ |x - y| */
void sum_lessers(PairTile *tile); /* Σ min(x, y) */
/* These overflow or underflow only if the value does. */
void root_of_squares(PairTile *tile); /* √Σ (x - y)² */
void root_of_powers(PairTile *tile);  /* (Σ |x - y|^power)^(1 / power) */
/* These are means over the terms that are not NaN, and NaN if there are none. */
void mean_relative_gap(PairTile *tile); /* of |x - y| / (x + y) */
void mean_capped_gap(PairTile *tile);   /* of min(|x - y|, 1) */
