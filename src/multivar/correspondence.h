/* Correspondence analysis (Benzécri 1973; Greenacre 1984). */
#pragma once

#include "multivar/ordination.h"
#include "numeric/principal.h"

/* Refuses a negative value, naming its column and its row. */
bool require_counts(Context *ctx, const Table *data, const Column *row_names);

/* What an ordination decomposes: a matrix whose squares add up to the inertia. */
typedef struct {
    Variables z; /* with its columns end to end */
    double inertia;
    const double *row_roots, *column_roots; /* of the masses, by which the cells were scaled */
} Departures;

/* The departures of counts from independence, as (p - rc) / √rc. Refuses a negative count or an empty row,
 * and leaves out empty columns with a note. Gives the ordination its weights, and the names of its loadings.
 */
bool chi_square_departures(Context *ctx, Arena *arena, const Table *counts, Ordination *ordination,
                           Result *result, Departures *departures);

/* Fills in an ordination on the rows of `counts`, with both sets in principal coordinates, and gives the
 * result its `inertia`. */
bool correspondence(Context *ctx, const Table *counts, size_t dims, Ordination *ordination, Result *result);
