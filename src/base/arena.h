/* Many allocations with one lifetime. An arena belongs to one thread at a time. */
#pragma once

#include "base/memory.h"

#include <stdalign.h>
#include <string.h>

typedef struct ArenaOwned {
    struct ArenaOwned *earlier;
    void *object;
    GDestroyNotify release;
} ArenaOwned;

/* Its members are here only so that the common paths can be inlined. */
typedef struct {
    char *next;
    size_t left, chunk_size;
    ArenaOwned *owned;
    struct ArenaChunk *chunks;
} Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

typedef struct {
    Arena arena;
    alignas(max_align_t) char first[2048];
} LocalArena;

static inline Arena *arena_start(Arena *arena, char *space, size_t size) {
    *arena = (Arena){.next = space, .left = size, .chunk_size = size};
    return arena;
}

void local_arena_clear(LocalArena *local);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LocalArena, local_arena_clear)

/* Declares an arena that ends with the enclosing block. It starts on the stack, so small work costs no
 * allocation: for code that runs in every statement or expression. */
#define LOCAL_ARENA(name)                                                                                    \
    g_auto(LocalArena) name##_local;                                                                         \
    Arena *const name = arena_start(&name##_local.arena, name##_local.first, sizeof name##_local.first)

void arena_add_chunk(Arena *arena, size_t at_least);

/* Zeroed memory for small things; like GLib's, it cannot fail. */
static inline void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (G_UNLIKELY(bytes > arena->left))
        arena_add_chunk(arena, bytes);
    void *block = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memset(block, 0, bytes);
}
#define arena_make(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Zeroed memory that grows with the data; NULL, with an error, if the budget refuses. */
void *arena_reserve(Context *ctx, Arena *arena, size_t count, size_t size);
#define arena_array(ctx, arena, Type, count) ((Type *)arena_reserve(ctx, arena, count, sizeof(Type)))

/* Makes room for one more element in an array of `count` that only this function has sized. */
static inline void *arena_extend(Arena *arena, void *array, size_t count, size_t size) {
    enum { SMALLEST = 4 };
    bool full = count == 0 || (count >= SMALLEST && (count & (count - 1)) == 0);
    if (!full)
        return array;
    void *larger = arena_alloc(arena, MAX(2 * count, SMALLEST), size);
    return count ? memcpy(larger, array, count * size) : larger;
}
#define arena_push(arena, array, count)                                                                      \
    ((array) = arena_extend(arena, array, count, sizeof *(array)), &(array)[(count)++])

char *arena_text(Arena *arena, const char *text);
char *arena_slice(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

/* Releases `object` with the arena, latest first. Returns it; NULL passes through. */
static inline void *arena_adopt(Arena *arena, void *object, GDestroyNotify release) {
    if (object) {
        ArenaOwned *owned = arena_make(arena, ArenaOwned, 1);
        *owned = (ArenaOwned){arena->owned, object, release};
        arena->owned = owned;
    }
    return object;
}
#define arena_own(arena, object, release) arena_adopt(arena, object, (GDestroyNotify)(release))

/* Hands `object` back to the caller, if it is the latest that the arena adopted. */
static inline bool arena_disown(Arena *arena, const void *object) {
    bool latest = arena->owned && arena->owned->object == object;
    if (latest)
        arena->owned = arena->owned->earlier;
    return latest;
}
