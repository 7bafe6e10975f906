/* A factor's dictionary: distinct UTF-8 texts, numbered from 0. It is only added to until it is shared. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum { NO_LEVEL = -1 };

/* Texts are compared this many bytes at a time. */
enum { LEVELS_REACH = 16 };

typedef struct {
    RefCount refs;
    int32_t count;
    int32_t sorted; /* this many of the first are known to be in their natural order */
    size_t *starts; /* count + 1 offsets into `bytes`, where each text ends in NUL */
    char *bytes;
    size_t starts_room, bytes_room;
    struct LevelSlot *slots; /* open hashing; NULL while a search in order is as fast */
    size_t slot_count;
} Levels;

Levels *levels_new(void);
/* One that may be added to. */
Levels *levels_copy(Context *ctx, const Levels *levels);
Levels *levels_ref(const Levels *levels);
void levels_unref(Levels *levels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_unref)

static inline const char *levels_text(const Levels *levels, int32_t code) {
    return levels->bytes + levels->starts[code];
}

static inline size_t levels_length(const Levels *levels, int32_t code) {
    return levels->starts[code + 1] - levels->starts[code] - 1;
}

/* The code of a text, added if it is new; NO_LEVEL, with an error, if memory runs out. */
int32_t levels_add(Context *ctx, Levels *levels, const char *text);
int32_t levels_add_slice(Context *ctx, Levels *levels, const char *text, size_t length);
bool levels_add_all(Context *ctx, Levels *to, const Levels *from);

/* A hint that the text will soon be sought, so that a large dictionary need not wait for memory then. */
void levels_expect(const Levels *levels, const char *text, size_t length);

/* As levels_add_slice for many texts, several times as fast. Text i runs from `starts[i]` to `ends[i]` in
 * `base`, and LEVELS_REACH bytes may be read from its start. */
bool levels_add_many(Context *ctx, Levels *levels, const char *base, const uint32_t *starts,
                     const uint32_t *ends, size_t count, int32_t *codes);

/* NO_LEVEL if it is not there. */
int32_t levels_find(const Levels *levels, const char *text);

/* Whether `levels` begins with all the texts of `first`, in their order. */
bool levels_begin_with(const Levels *levels, const Levels *first);

/* Offers every level in place of a mistyped one. */
void levels_suggest(const Levels *levels, Suggestion *near);

/* As levels_find, but a text that is not there is refused: "`owner` has no `noun` `text`". */
int32_t levels_require(Context *ctx, const Levels *levels, const char *text, const char *owner,
                       const char *noun);

/* The same texts in another order: `order` lists every old code once. */
Levels *levels_reordered(Context *ctx, const Levels *levels, const uint32_t *order);

/* The same texts in their natural order; `new_codes` receives the new code of each old one. */
Levels *levels_sorted(Context *ctx, const Levels *levels, int32_t *new_codes);
