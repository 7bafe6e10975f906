/* A complete table of counts as a model frame, with a row for each cell. */
#pragma once

#include "formula/model_frame.h"
#include "numeric/margins.h"

/* Cross-classifies a frame's rows by all its variables, which become factors. The response, if there is one,
 * gives each row's count. Terms get any margins that they lack.
 *
 * The table's factors are the new frame's extras, so they stay when terms are dropped. They are in the order
 * of the data's columns, whatever the formula's, and the first varies slowest. Its source is the data, if
 * those have one row for each cell, and otherwise a table of the cells. It borrows from `rows`. */
ModelFrame *cell_frame(Context *ctx, Arena *arena, const ModelFrame *rows);

static inline const double *cell_counts(const ModelFrame *cells) {
    return cells->response.columns[0]->numbers;
}

Extents cell_extents(Arena *arena, const ModelFrame *cells);

/* Which of the table's factors a variable is. */
size_t cell_dimension(const ModelFrame *cells, size_t variable);

/* Those of a term. */
Dimensions cell_term_margin(const ModelFrame *cells, size_t term);

/* The margins that a hierarchical model fits: those of the terms that no other contains. `kept` marks the
 * terms to look at; NULL is all. With no term, it is the grand total. */
Dimensions *cell_margins(Arena *arena, const ModelFrame *cells, const bool *kept, size_t *count);
