/* Changes a script a word or a line at a time, so that most of it still parses and reaches the methods. */
#pragma once

#include <glib.h>

/* New words and lines come from `donor`, or from a stock of awkward ones. For g_free. */
char *mutate_script(GRand *random, const char *script, const char *donor);
