/* Users' names and values, written so that a statement reads them back. Each result is for g_free, and NULL
 * where the language, which has no escapes, cannot say it. */
#pragma once

#include "frame/column.h"

/* In quotes or, if it holds both kinds or a {name}, as pieces to paste together. */
char *quote_text(const char *text);

/* In backticks only if it needs them, or `always`. */
char *quote_name(const char *name, bool always);

/* An expression for a value that is not missing. */
char *quote_value(Value value);
