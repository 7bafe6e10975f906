#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    COUNTED_FROM = 4096, /* smaller blocks would only make threads fight over the counter */
    HUGE_PAGE = 2 << 20,
};

#ifdef __SANITIZE_ADDRESS__
#define MAPPED_FROM SIZE_MAX /* the sanitizer guards only what comes from malloc */
#else
#define MAPPED_FROM ((size_t)HUGE_PAGE / 2)
#endif

typedef struct {
    Budget *budget;
    size_t bytes;
    void *start;   /* of the allocation that holds this header */
    size_t length; /* of the mapping; 0 for a block from malloc */
} Header;

size_t budget_default_limit(void) {
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit allowed;
    if (getrlimit(RLIMIT_AS, &allowed) == 0 && allowed.rlim_cur < limit)
        limit = allowed.rlim_cur;
    return limit / 5 * 4;
}

static size_t round_up(size_t value, size_t unit) {
    return (value + unit - 1) / unit * unit;
}

static bool reserve(Budget *budget, size_t bytes) {
    if (bytes > budget->limit)
        return false;
    while (atomic_fetch_add(&budget->used, bytes) + bytes > budget->limit) {
        atomic_fetch_sub(&budget->used, bytes);
        if (!budget->reclaim || !budget->reclaim(budget->owner))
            return false;
    }
    return true;
}

/* Huge pages fill ten times as fast as small ones. Blocks start at staggered offsets, or the same row of
 * every column would fall in one cache set. */
static char *map_block(Header *header) {
    size_t stagger = (size_t)CACHE_LINE * (1 + 9 * (atomic_fetch_add(&header->budget->mapped, 1) % 64));
    header->length = round_up(header->bytes + stagger, HUGE_PAGE) + HUGE_PAGE;
    char *start = mmap(NULL, header->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(start, header->length, MADV_HUGEPAGE);
#endif
    header->start = start;
    return start + (round_up((size_t)start, HUGE_PAGE) - (size_t)start) + stagger;
}

static char *malloc_block(Header *header) {
    size_t alignment = header->bytes < COUNTED_FROM ? sizeof(Header) / 2 : CACHE_LINE;
    char *start = malloc(header->bytes + sizeof(Header) + alignment - sizeof(Header) / 2);
    header->start = start;
    return start ? start + (round_up((size_t)start + sizeof(Header), alignment) - (size_t)start) : NULL;
}

static void *refuse_size(Context *ctx, double bytes) {
    Budget *budget = ctx->budget;
    size_t used = MIN(atomic_load(&budget->used), budget->limit);
    ctx->error.fatal = true;
    return refuse_null(ctx,
                       "not enough memory: this needs %.3g GB more, and %.3g GB of %.3g GB are free; "
                       "use fewer rows, columns or levels",
                       bytes / 1e9, (double)(budget->limit - used) / 1e9, (double)budget->limit / 1e9);
}

void *mem_alloc(Context *ctx, size_t count, size_t size) {
    Header header = {.budget = ctx->budget};
    if (__builtin_mul_overflow(count, size, &header.bytes))
        return refuse_size(ctx, (double)count * (double)size);
    bool counted = header.bytes >= COUNTED_FROM;
    if (counted && !reserve(ctx->budget, header.bytes))
        return refuse_size(ctx, (double)header.bytes);
    char *block = header.bytes >= MAPPED_FROM ? map_block(&header) : malloc_block(&header);
    if (!block) {
        if (counted)
            atomic_fetch_sub(&ctx->budget->used, header.bytes);
        return refuse_size(ctx, (double)header.bytes);
    }
    ((Header *)block)[-1] = header;
    return block;
}

void *mem_alloc0(Context *ctx, size_t count, size_t size) {
    void *block = mem_alloc(ctx, count, size);
    if (block && ((Header *)block)[-1].length == 0)
        memset(block, 0, count * size);
    return block;
}

void *mem_resize(Context *ctx, void *block, size_t count, size_t size) {
    void *larger = mem_alloc(ctx, count, size);
    if (larger && block) {
        memcpy(larger, block, MIN(count * size, ((Header *)block)[-1].bytes));
        mem_free(block);
    }
    return larger;
}

void mem_free(void *block) {
    if (!block)
        return;
    Header header = ((Header *)block)[-1];
    if (header.bytes >= COUNTED_FROM)
        atomic_fetch_sub(&header.budget->used, header.bytes);
    if (header.length)
        munmap(header.start, header.length);
    else
        free(header.start);
}
