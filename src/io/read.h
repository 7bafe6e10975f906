/* Reading data files into tables. */
#pragma once

#include "frame/table.h"

Table *read_file(Context *ctx, const char *path);
/* `lines_before` is added to the line numbers in messages. */
Table *read_text(Context *ctx, const char *text, size_t length, size_t lines_before);
