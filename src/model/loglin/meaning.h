/* A log-linear model in words, read off the graph that joins each two factors that share a term (Darroch,
 * Lauritzen and Speed 1980): factors are independent given any set that separates them. */
#pragma once

#include "model/loglin/cells.h"

typedef struct {
    const char *name;  /* "Conditional independence" */
    const char *claim; /* "death and sex are independent given marrow" */
} Meaning;

Meaning loglin_meaning(Arena *arena, const ModelFrame *cells);
