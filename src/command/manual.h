/* Finding pages of the manual. */
#pragma once

#include "command/embedded.h"

#include <glib.h>

/* The page of that name, or the one that covers that command or function; NULL if there is none. */
const Embedded *manual_page(const char *topic);

/* What to show of that page: for a function, its section alone. For g_free. */
char *manual_excerpt(const Embedded *page, const char *topic);

/* The pages that the query is another name for, and then those that mention its every word, case aside, the
 * likeliest first. */
GPtrArray *manual_search(const char *query);

/* A page's first sentence, for g_free. */
char *manual_summary(const Embedded *page);
