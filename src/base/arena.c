#include "base/arena.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_CHUNK = 960, LARGEST_CHUNK = 1 << 16, BUDGETED_FROM = 4096 };

typedef struct Owned {
    struct Owned *earlier;
    void *object;
    GDestroyNotify release;
} Owned;

typedef struct Chunk {
    struct Chunk *earlier;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Owned *owned;
    Chunk *chunks;
    char *next;
    size_t left, chunk_size;
    alignas(max_align_t) char first[FIRST_CHUNK];
};

Arena *arena_new(void) {
    Arena *arena = g_new(Arena, 1);
    arena->owned = NULL;
    arena->chunks = NULL;
    arena->next = arena->first;
    arena->left = arena->chunk_size = FIRST_CHUNK;
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    for (Owned *owned = arena->owned; owned; owned = owned->earlier)
        owned->release(owned->object);
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->earlier;
        g_free(chunk);
    }
    g_free(arena);
}

static void add_chunk(Arena *arena, size_t at_least) {
    arena->chunk_size = MIN(arena->chunk_size * 4, LARGEST_CHUNK);
#ifdef __SANITIZE_ADDRESS__
    arena->chunk_size = 0; /* a chunk for each allocation, so that overruns are seen */
#endif
    arena->left = MAX(arena->chunk_size, at_least);
    Chunk *chunk = g_malloc(sizeof(Chunk) + arena->left);
    chunk->earlier = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > arena->left)
        add_chunk(arena, bytes);
    void *block = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memset(block, 0, bytes);
}

void *arena_reserve(Context *ctx, Arena *arena, size_t count, size_t size) {
    if ((double)count * (double)size < BUDGETED_FROM)
        return arena_alloc(arena, count, size);
    return arena_adopt(arena, mem_alloc0(ctx, count, size), mem_free);
}

void *arena_extend(Arena *arena, void *array, size_t count, size_t size) {
    enum { SMALLEST = 4 };
    bool full = count == 0 || (count >= SMALLEST && (count & (count - 1)) == 0);
    if (!full)
        return array;
    void *larger = arena_alloc(arena, MAX(2 * count, SMALLEST), size);
    return count ? memcpy(larger, array, count * size) : larger;
}

char *arena_slice(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_text(Arena *arena, const char *text) {
    return text ? arena_slice(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    return arena_adopt(arena, g_strdup_vprintf(format, arguments), g_free);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_adopt(Arena *arena, void *object, GDestroyNotify release) {
    if (object) {
        Owned *owned = arena_make(arena, Owned, 1);
        *owned = (Owned){arena->owned, object, release};
        arena->owned = owned;
    }
    return object;
}
