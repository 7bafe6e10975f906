#include "base/arena.h"

enum { FIRST_CHUNK = 960, LARGEST_CHUNK = 1 << 16, BUDGETED_FROM = 4096 };

typedef struct ArenaChunk {
    struct ArenaChunk *earlier;
    alignas(max_align_t) char bytes[];
} Chunk;

Arena *arena_new(void) {
    struct {
        Arena arena;
        alignas(max_align_t) char first[FIRST_CHUNK];
    } *block = g_malloc(sizeof *block);
    return arena_start(&block->arena, block->first, sizeof block->first);
}

static void release_all(Arena *arena) {
    for (ArenaOwned *owned = arena->owned; owned; owned = owned->earlier)
        owned->release(owned->object);
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->earlier;
        g_free(chunk);
    }
}

void arena_free(Arena *arena) {
    if (arena)
        release_all(arena);
    g_free(arena);
}

void local_arena_clear(LocalArena *local) {
    release_all(&local->arena);
}

void arena_add_chunk(Arena *arena, size_t at_least) {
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

void *arena_reserve(Context *ctx, Arena *arena, size_t count, size_t size) {
    if ((double)count * (double)size < BUDGETED_FROM)
        return arena_alloc(arena, count, size);
    return arena_adopt(arena, mem_alloc0(ctx, count, size), mem_free);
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
