/* Work that a pane needs, but that must not keep a key waiting. Small errands are done at once, and the rest
 * on threads of their own; signals_wait returns when one is done. */
#pragma once

#include "base/arena.h"

typedef struct Errand Errand;

/* Returns its answer, in the arena, and never NULL. */
typedef void *(*ErrandWork)(Context *ctx, Arena *arena, const void *input);

/* Takes over a reference to the input. `numbers` is about how many the work will read. */
Errand *errand_start(ErrandWork work, void *input, GDestroyNotify release, double numbers);
/* NULL until it is done. */
const void *errand_answer(const Errand *errand);
/* Cancels it if it is not done. */
void errand_drop(Errand *errand);

/* Waits for the threads, after all are dropped. */
void errands_finish(void);

/* For a little work on the main thread, while a statement may be using the session's context. */
Context *scratch_context(Arena *arena);
