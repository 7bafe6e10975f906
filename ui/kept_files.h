/* Copies of the files that runs have read and then written over, in a private folder beside the journals. */
#pragma once

#include "command/inputs.h"

/* Sets the input's `copy`, and copies `path` there. `spent` counts the bytes that this run has kept. */
bool kept_files_add(Context *ctx, Input *input, const char *path, size_t *spent);

/* Removes those that are too old, or too many; but none whose name is in `needed`. */
void kept_files_prune(const char *needed);
