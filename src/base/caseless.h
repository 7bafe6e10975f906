/* Matching text without regard to case, in any alphabet and any locale. A broken byte matches only itself. */
#pragma once

/* Where `start` ends at the beginning of `text`; NULL if the text does not begin with it. */
const char *caseless_prefix(const char *text, const char *start);

/* The first place that begins with `part`, or NULL. */
const char *caseless_find(const char *text, const char *part);
