/* The text of a script, and places in it. */
#pragma once

#include "base/context.h"

typedef struct {
    const char *name;   /* for messages; NULL at a prompt */
    const char *folder; /* that its paths are relative to; NULL for the working directory */
    const char *text;
    int64_t first_run; /* of a journal that is resumed: when its run began, in Unix time; or else 0 */
} Source;

/* Reads a script file as UTF-8, without its byte order mark. For g_free. */
char *source_read(Context *ctx, const char *path);

/* Refuses text that is not UTF-8, or holds a NUL, naming the line. */
bool source_check(Context *ctx, const char *name, const char *text, size_t length);

/* Turns an error's span (or `otherwise`) into a file, line and column, unless an inner script already has.
 * The statement that failed starts at `otherwise`, on line `line`. */
void source_locate(const Source *source, Error *error, Span otherwise, size_t line);
