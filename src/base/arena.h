/* Many allocations with one lifetime. An arena belongs to one thread at a time. */
#pragma once

#include "base/memory.h"

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed memory for small things; like GLib's, it cannot fail. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define arena_make(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Zeroed memory that grows with the data; NULL, with an error, if the budget refuses. */
void *arena_reserve(Context *ctx, Arena *arena, size_t count, size_t size);
#define arena_array(ctx, arena, Type, count) ((Type *)arena_reserve(ctx, arena, count, sizeof(Type)))

/* Makes room for one more element in an array of `count` that only this function has sized. */
void *arena_extend(Arena *arena, void *array, size_t count, size_t size);
#define arena_push(arena, array, count)                                                                      \
    ((array) = arena_extend(arena, array, count, sizeof *(array)), &(array)[(count)++])

char *arena_text(Arena *arena, const char *text);
char *arena_slice(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

/* Releases `object` with the arena, latest first. Returns it; NULL passes through. */
void *arena_adopt(Arena *arena, void *object, GDestroyNotify release);
#define arena_own(arena, object, release) arena_adopt(arena, object, (GDestroyNotify)(release))
