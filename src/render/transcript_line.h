/* Two printed lines, compared word by word and number by number. */
#pragma once

#include "base/context.h"

typedef enum {
    LINES_SAME,
    LINES_RESPACED, /* only the spaces, or the lengths of rules, differ */
    LINES_ROUNDED,  /* a number differs too, by one in its last decimal place */
    LINES_DIFFER,
} Likeness;

/* Appends to `differing` (of Span; may be NULL) the words of `now` that make them LINES_DIFFER. */
Likeness lines_compare(const char *saved, const char *now, GArray *differing);
