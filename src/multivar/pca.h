/* Principal components (Pearson 1901; Hotelling 1933). */
#pragma once

#include "multivar/ordination.h"
#include "numeric/principal.h"

/* The table's columns about their means. If `standardised` each has unit variance, and a constant one is
 * refused. Every value is finite. */
typedef struct {
    ScaledMatrix z;
    double variance; /* of all the columns together */
} Centred;

bool centre_columns(Context *ctx, Arena *arena, const Table *data, bool standardised, Centred *centred);

/* Fills in an ordination on the rows of `data`, with at most `dims` axes, in the arena. */
bool pca(Context *ctx, Arena *arena, const Table *data, bool standardised, size_t dims,
         Ordination *ordination);
