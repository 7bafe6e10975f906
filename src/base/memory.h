/* Memory that grows with the data: counted against a budget, and allowed to fail. */
#pragma once

#include "base/context.h"

struct Budget {
    size_t limit;
    atomic_size_t used;
    atomic_uint mapped; /* how many large blocks there have been */
    /* Gives up something dispensable; false when nothing is left. Called from any thread. */
    bool (*reclaim)(void *owner);
    void *owner;
};

/* The bytes that `ulimit -v` or `-d` lets the process map, or SIZE_MAX. */
size_t memory_address_limit(void);

/* Most of the memory of the machine or the container, or of the address space that is left. */
size_t budget_default_limit(void);

/* "1.6 GB", for a size that may be past any integer. For g_free. */
char *memory_size_text(double bytes);

/* For work that is about to keep so many bytes in small pieces, which the budget does not count and which
 * cannot fail. Refuses unless they would fit. */
bool memory_has_room(Context *ctx, double bytes);

/* Each returns NULL, with an error that gives the size asked for, if the block cannot be had. */
void *mem_alloc(Context *ctx, size_t count, size_t size);
void *mem_alloc0(Context *ctx, size_t count, size_t size);
/* On failure the old block is still there. */
void *mem_resize(Context *ctx, void *block, size_t count, size_t size);
void mem_free(void *block);

#define mem_new(ctx, Type, count) ((Type *)mem_alloc(ctx, count, sizeof(Type)))
#define mem_new0(ctx, Type, count) ((Type *)mem_alloc0(ctx, count, sizeof(Type)))

static inline void mem_free_variable(void *variable) {
    mem_free(*(void **)variable);
}

/* `mem_auto double *x = mem_new(ctx, double, n);` is freed when it goes out of scope. */
#define mem_auto __attribute__((cleanup(mem_free_variable)))

/* Reference counts start at 1. */
typedef atomic_uint RefCount;

static inline void refs_acquire(const RefCount *refs) {
    atomic_fetch_add_explicit((RefCount *)refs, 1, memory_order_relaxed);
}

/* True for the last holder, who frees the object. */
static inline bool refs_release(RefCount *refs) {
    return atomic_load_explicit(refs, memory_order_acquire) == 1 ||
           atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}
