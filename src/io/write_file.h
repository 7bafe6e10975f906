/* Files are written whole or not at all: into a temporary one beside the target, which then takes its name.
 */
#pragma once

#include "base/context.h"

typedef struct OutputFile OutputFile;

/* As a path, this very pointer has the bytes thrown away. */
extern const char OUTPUT_NOWHERE[];

/* Refuses a file that exists, unless `replace`. A link is followed, and an old file's permissions are kept.
 */
OutputFile *output_open(Context *ctx, const char *path, bool replace);
bool output_write(Context *ctx, OutputFile *file, const void *bytes, size_t length);
bool output_commit(Context *ctx, OutputFile *file);
/* What was not committed is removed. */
void output_free(OutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputFile, output_free)

bool write_whole_file(Context *ctx, const char *path, bool replace, const void *bytes, size_t length);

/* The copy is for its owner alone, and is on the disk when this returns. */
bool copy_whole_file(Context *ctx, const char *from, const char *to);

/* Waits until a file, and its name in its folder, are on the disk. */
void sync_whole_file(const char *path);
