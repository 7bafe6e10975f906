/* What texts stood for in the file that they came from, where the text alone does not tell: `1,5`, `1.234`,
 * `45%`. A column that was kept as text carries them, so that number() can read it as its file meant. */
#pragma once

#include "frame/levels.h"

/* Only added to until it is shared. NULL is an empty one. */
typedef struct Numerals Numerals;

Numerals *numerals_ref(const Numerals *numerals);
void numerals_unref(Numerals *numerals);

/* For the maker. A text that is there already keeps its value. */
bool numerals_add(Context *ctx, Numerals **numerals, const char *text, double value);

/* Makes `*numerals`, which may be shared, know all that `other` does. */
bool numerals_merge(Context *ctx, Numerals **numerals, const Numerals *other);

/* The number that a text stood for, or else that it plainly is; or NaN. */
double numerals_value(const Numerals *numerals, const char *text);
