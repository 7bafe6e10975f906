#include "base/parallel.h"

#include <sched.h>

/* Waking a thread costs tens of microseconds, and starting one hundreds. */
static const double THREADED_FROM_NS = 200e3;

typedef struct {
    Context *parent;
    size_t count;
    Task task;
    void *data;
    atomic_size_t next, done, first_failed;
    atomic_int workers;
} Loop;

static void keep_earliest_error(Loop *loop, Context *worker, size_t index) {
#pragma omp critical(parallel_error)
    if (index < loop->first_failed) {
        loop->first_failed = index;
        error_clear(&loop->parent->error);
        loop->parent->error = worker->error;
        worker->error = (Error){0};
    }
    error_clear(&worker->error);
}

static void run_worker(Loop *loop) {
    Context *parent = loop->parent;
    Context worker = {.budget = parent->budget,
                      .monitor = parent->monitor,
                      .threads = 1,
                      .worker = atomic_fetch_add(&loop->workers, 1),
                      .inside_loop = true};
    size_t batch = 1 + loop->count / 1024; /* so that short tasks don't fight over the counters */
    for (size_t start; (start = atomic_fetch_add(&loop->next, batch)) < loop->count;) {
        size_t end = MIN(start + batch, loop->count);
        for (size_t index = start; index < end; index++) {
            if (index > atomic_load_explicit(&loop->first_failed, memory_order_relaxed))
                return;
            if (!context_continue(&worker) || !loop->task(&worker, loop->data, index)) {
                keep_earliest_error(loop, &worker, index);
                return;
            }
        }
        if (!parent->inside_loop)
            parent->monitor->done = atomic_fetch_add(&loop->done, end - start) + (end - start);
    }
}

static bool run_serially(Context *ctx, size_t count, Task task, void *data) {
    Context saved = *ctx;
    ctx->worker = 0;
    bool ok = true;
    for (size_t index = 0; ok && index < count; index++) {
        ctx->inside_loop = saved.inside_loop;
        ok = context_progress(ctx, index, count);
        ctx->inside_loop = saved.inside_loop || count > 1;
        ok = ok && task(ctx, data, index);
    }
    ctx->worker = saved.worker;
    ctx->inside_loop = saved.inside_loop;
    return ok;
}

bool parallel_for(Context *ctx, size_t count, double work, Task task, void *data) {
    if (ctx->threads < 2 || count < 2 || work < THREADED_FROM_NS)
        return run_serially(ctx, count, task, data);
    if (!context_progress(ctx, 0, count))
        return false;
    Loop loop = {.parent = ctx, .count = count, .task = task, .data = data, .first_failed = SIZE_MAX};
#pragma omp parallel num_threads(ctx->threads)
    run_worker(&loop);
    return loop.first_failed == SIZE_MAX;
}

int parallel_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)g_get_num_processors();
}

Stripes stripes_of_costly(size_t rows, size_t most) {
    size_t wanted = CLAMP(rows / STRIPE_UNIT, 1, CLAMP(most, 1, MOST_STRIPES));
    size_t units = (rows + STRIPE_UNIT - 1) / STRIPE_UNIT;
    if (wanted == 1)
        return (Stripes){rows, 1, MAX(units, 1) * STRIPE_UNIT};
    size_t length = MAX((units + wanted - 1) / wanted, 1) * STRIPE_UNIT;
    return (Stripes){rows, MAX((rows + length - 1) / length, 1), length};
}

Stripes stripes_of(size_t rows, size_t most) {
    enum { SHORTEST = 8 * STRIPE_UNIT };
    return stripes_of_costly(rows, MIN(rows / SHORTEST, most));
}

/* Each thread should fault in huge pages of its own, so cheap rows go in few, long stripes. */
Stripes stripes_for_writing(size_t rows, double row_work) {
    return stripes_of(rows, row_work < 10 ? 2 * (1 + (rows >> 22)) : MOST_STRIPES);
}

typedef struct {
    Stripes stripes;
    RowTask task;
    void *data;
} RowLoop;

static bool run_stripe(Context *ctx, void *data, size_t index) {
    (void)ctx;
    RowLoop *loop = data;
    loop->task(loop->data, stripe_range(loop->stripes, index));
    return true;
}

bool parallel_rows(Context *ctx, size_t rows, double row_work, RowTask task, void *data) {
    RowLoop loop = {stripes_for_writing(rows, row_work), task, data};
    return parallel_for(ctx, loop.stripes.count, row_work * (double)rows, run_stripe, &loop);
}
