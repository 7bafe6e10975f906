/* Holds what a run printed against a transcript of an earlier one, statement by statement. */
#pragma once

#include "render/page.h"

/* Whether they agree, by the rules in help/scripts.md. The page shows how they differ, and gives the verdict.
 * `name` is the transcript's. */
bool transcript_compare(Page *page, const char *name, const char *saved, const char *now);

/* Whether it was drawn with ASCII only; `otherwise` where it does not show. */
bool transcript_is_ascii(const char *saved, bool otherwise);
