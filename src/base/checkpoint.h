/* For a loop whose passes are too short to ask in each whether the job is cancelled. */
#pragma once

#include "base/context.h"

/* As context_progress, but only once in many passes. */
static inline bool checkpoint(Context *ctx, size_t done, size_t total) {
    enum { PASSES = 1 << 16 };
    return (done + 1) % PASSES != 0 || context_progress(ctx, done, total);
}
