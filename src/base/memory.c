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

size_t memory_address_limit(void) {
    struct rlimit space = {RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(space.rlim_cur, data.rlim_cur);
}

/* The number that starts a file of the system's, or 0. */
static size_t system_figure(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
}

/* Under a limit on addresses, what no block may take: GLib and OpenMP abort if they find none. */
static size_t spare_addresses(size_t allowed) {
    return allowed == SIZE_MAX ? 0 : allowed / 32 + (size_t)12 * HUGE_PAGE;
}

size_t budget_default_limit(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), limit = (size_t)sysconf(_SC_PHYS_PAGES) * page;
    size_t contained = system_figure("/sys/fs/cgroup/memory.max"), allowed = memory_address_limit();
    if (contained)
        limit = MIN(limit, contained);
    if (allowed < SIZE_MAX) {
        size_t taken = system_figure("/proc/self/statm") * page + spare_addresses(allowed);
        limit = MIN(limit, allowed - MIN(taken, allowed));
    }
    return limit / 5 * 4;
}

/* The unit is a power of two. */
static size_t round_up(size_t value, size_t unit) {
    return (value + unit - 1) & ~(unit - 1);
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
    size_t spare = spare_addresses(memory_address_limit());
    header->length = round_up(header->bytes + stagger, HUGE_PAGE) + HUGE_PAGE + spare;
    char *start = mmap(NULL, header->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    char *aligned = start + (round_up((size_t)start, HUGE_PAGE) - (size_t)start);
    if (spare) { /* it was there to be had; give it back, with all else that the block does not need */
        size_t needed = round_up(header->bytes + stagger, (size_t)sysconf(_SC_PAGESIZE));
        munmap(aligned + needed, header->length - needed - (size_t)(aligned - start));
        munmap(start, (size_t)(aligned - start));
        start = aligned;
        header->length = needed;
    }
#ifdef MADV_HUGEPAGE
    madvise(start, header->length, MADV_HUGEPAGE);
#endif
    header->start = start;
    return aligned + stagger;
}

static char *malloc_block(Header *header) {
    size_t alignment = header->bytes < COUNTED_FROM ? sizeof(Header) / 2 : CACHE_LINE;
    char *start = malloc(header->bytes + sizeof(Header) + alignment - sizeof(Header) / 2);
    header->start = start;
    return start ? start + (round_up((size_t)start + sizeof(Header), alignment) - (size_t)start) : NULL;
}

char *memory_size_text(double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (bytes /= 1000; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return g_strdup_printf("%.3g %s", bytes, units[unit]);
}

static void *refuse_size(Context *ctx, double bytes) {
    Budget *budget = ctx->budget;
    size_t used = MIN(atomic_load(&budget->used), budget->limit);
    ctx->error.fatal = true;
    g_autofree char *needed = memory_size_text(bytes),
                    *left = memory_size_text((double)(budget->limit - used)),
                    *all = memory_size_text((double)budget->limit);
    return refuse_null(ctx,
                       "not enough memory: this needs %s more, and %s of %s are free; "
                       "use fewer rows, columns or levels",
                       needed, left, all);
}

/* The budget had room, and the system had none. */
static void *refuse_space(Context *ctx) {
    size_t allowed = memory_address_limit();
    g_autofree char *all = memory_size_text((double)(allowed < SIZE_MAX ? allowed : ctx->budget->limit));
    ctx->error.fatal = true;
    return refuse_null(ctx,
                       "not enough memory: this needs more than is left of the %s allowed; use fewer rows, "
                       "columns or groups",
                       all);
}

bool memory_has_room(Context *ctx, double bytes) {
    if (bytes + (double)atomic_load(&ctx->budget->used) > (double)ctx->budget->limit)
        return refuse_size(ctx, bytes);
    size_t spare = spare_addresses(memory_address_limit()), length = (size_t)bytes + spare;
    if (!spare)
        return true;
    void *trial =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial == MAP_FAILED ? refuse_space(ctx) != NULL : munmap(trial, length) == 0;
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
        return refuse_space(ctx);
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
