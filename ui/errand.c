#include "errand.h"

#include "signals.h"

#include "numeric/linalg.h"

enum { FEW_NUMBERS = 100000, MOST_AT_ONCE = 3 /* a summary, a search and a diagnosis */ };

struct Errand {
    Arena *arena;
    Context *ctx;
    ErrandWork work;
    const void *input;
    void *_Atomic answer;
};

static GThreadPool *pool;

static void clear_error(void *ctx) {
    error_clear(&((Context *)ctx)->error);
}

Context *scratch_context(Arena *arena) {
    Context *ctx = arena_own(arena, arena_make(arena, Context, 1), clear_error);
    *ctx = (Context){arena_make(arena, Budget, 1), arena_make(arena, Monitor, 1), .threads = 1};
    ctx->budget->limit = (size_t)1 << 30;
    return ctx;
}

static void clear_errand(void *errand) {
    arena_free(((Errand *)errand)->arena);
}

static void run(Errand *errand) {
    linalg_use_one_thread();
    if (!errand->ctx->monitor->cancelled)
        errand->answer = errand->work(errand->ctx, errand->arena, errand->input);
}

static void run_apart(void *errand, void *unused) {
    (void)unused;
    run(errand);
    g_atomic_rc_box_release_full(errand, clear_errand);
    signals_wake();
}

Errand *errand_start(ErrandWork work, void *input, GDestroyNotify release, double numbers) {
    Errand *errand = g_atomic_rc_box_new0(Errand);
    errand->arena = arena_new();
    errand->ctx = scratch_context(errand->arena);
    errand->work = work;
    errand->input = arena_adopt(errand->arena, input, release);
    if (numbers <= FEW_NUMBERS) {
        run(errand);
        return errand;
    }
    if (!pool)
        pool = g_thread_pool_new(run_apart, NULL, MOST_AT_ONCE, TRUE, NULL);
    g_thread_pool_push(pool, g_atomic_rc_box_acquire(errand), NULL);
    return errand;
}

const void *errand_answer(const Errand *errand) {
    return errand->answer;
}

void errand_drop(Errand *errand) {
    if (!errand)
        return;
    errand->ctx->monitor->cancelled = true;
    g_atomic_rc_box_release_full(errand, clear_errand);
}

void errands_finish(void) {
    if (pool)
        g_thread_pool_free(g_steal_pointer(&pool), FALSE, TRUE);
}
