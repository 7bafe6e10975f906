/* The options of a permutation test. */
#pragma once

#include "command/call.h"
#include "formula/variable.h"
#include "numeric/permute.h"

#define PERMUTATIONS_OPTION                                                                                  \
    { "permutations", OPTION_WHOLE, "how many shuffles of the rows give p", .fallback = 999 }
#define STRATA_OPTION                                                                                        \
    { "strata", OPTION_EXPRESSION, "blocks, within which the rows are shuffled" }

/* Reads `permutations=`, and says how p is found. `strata` is that option's variable, or NULL. */
bool permutations_read(Call *call, size_t rows, const Variable *strata, Permutations *permutations);
