/* The one place that makes threads. Work is cut by its size alone, never by the number of threads, so a
 * caller that combines the pieces in order gets the same bits from any number. */
#pragma once

#include "base/context.h"

/* `ctx` is the worker's own: a task may refuse, allocate, and index scratch space by `ctx->worker`. */
typedef bool (*Task)(Context *ctx, void *data, size_t index);

/* Runs tasks 0 to count - 1, reporting progress, and stops when one fails or the job is cancelled; the error
 * kept is that of the lowest index. `work` is roughly the nanoseconds that all would take on one core:
 * tiny work starts no thread, and nor does a loop inside another. */
bool parallel_for(Context *ctx, size_t count, double work, Task task, void *data);

/* How many processors this process may run on. */
int parallel_processors(void);

/* Rows cut into runs of whole blocks, one run for each task. */
typedef struct {
    size_t rows, count, length;
} Stripes;

typedef struct {
    size_t start, end;
} Range;

enum { STRIPE_UNIT = 1024, MOST_STRIPES = 64 };

/* At most `most` stripes (and at least one), none of them trivially short. */
Stripes stripes_of(size_t rows, size_t most);
/* The same for rows so costly that short stripes are worth a thread. */
Stripes stripes_of_costly(size_t rows, size_t most);

/* For filling a new column, at `row_work` nanoseconds a row. */
Stripes stripes_for_writing(size_t rows, double row_work);

static inline Range stripe_range(Stripes stripes, size_t index) {
    return (Range){index * stripes.length, MIN((index + 1) * stripes.length, stripes.rows)};
}

/* Runs `task` over stripes of rows, for work that needs nothing combined. `row_work` is in nanoseconds. */
typedef void (*RowTask)(void *data, Range range);
bool parallel_rows(Context *ctx, size_t rows, double row_work, RowTask task, void *data);
