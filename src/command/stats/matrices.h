/* What `cor` and `cov` share. */
#pragma once

#include "command/call.h"
#include "stats/association.h"

#define MISSING_OPTION                                                                                       \
    { "missing", OPTION_WORD, "what to do about missing values", .words = "listwise|pairwise|em" }

/* Computes the association, whose kind and method are set, on the chosen columns and by `missing=`. Heads the
 * result with `title`, and gives it the values `n` and `dropped`. */
bool matrix_compute(Call *call, const char *title, Association *association);

#define MATRIX_STYLE ((TableStyle){.headings = "column=", .own_units = true, .show_missing = true})
