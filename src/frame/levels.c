#include "frame/levels.h"

#include "base/text.h"

#include <string.h>

enum { HASHED_FROM = 8, SPARSE_BELOW = 512 };

typedef struct LevelSlot {
    uint32_t hash;
    int32_t number; /* the code + 1; 0 in an empty slot */
} LevelSlot;

Levels *levels_new(void) {
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){.refs = 1};
    return levels;
}

static void *copy_of(Context *ctx, const void *block, size_t bytes) {
    void *copy = mem_alloc(ctx, bytes, 1);
    return copy ? memcpy(copy, block, bytes) : NULL;
}

/* `to` has never held a text, and `from` holds some. */
static bool copy_texts(Context *ctx, Levels *to, const Levels *from) {
    mem_auto size_t *starts = copy_of(ctx, from->starts, from->starts_room * sizeof *starts);
    mem_auto char *bytes = starts ? copy_of(ctx, from->bytes, from->bytes_room) : NULL;
    LevelSlot *slots =
        bytes && from->slots ? copy_of(ctx, from->slots, from->slot_count * sizeof *slots) : NULL;
    if (!bytes || (from->slots && !slots))
        return false;
    to->starts = g_steal_pointer(&starts);
    to->bytes = g_steal_pointer(&bytes);
    to->slots = slots;
    to->count = from->count;
    to->sorted = from->sorted;
    to->starts_room = from->starts_room;
    to->bytes_room = from->bytes_room;
    to->slot_count = from->slot_count;
    return true;
}

bool levels_add_all(Context *ctx, Levels *to, const Levels *from) {
    if (from->count > 0 && !to->starts && !to->slots)
        return copy_texts(ctx, to, from);
    for (int32_t code = 0; code < from->count; code++)
        if (levels_add_slice(ctx, to, levels_text(from, code), levels_length(from, code)) == NO_LEVEL)
            return false;
    return true;
}

Levels *levels_copy(Context *ctx, const Levels *levels) {
    g_autoptr(Levels) copy = levels_new();
    return levels_add_all(ctx, copy, levels) ? g_steal_pointer(&copy) : NULL;
}

Levels *levels_ref(const Levels *levels) {
    if (levels)
        refs_acquire(&levels->refs);
    return (Levels *)levels;
}

void levels_unref(Levels *levels) {
    if (!levels || !refs_release(&levels->refs))
        return;
    mem_free(levels->starts);
    mem_free(levels->bytes);
    mem_free(levels->slots);
    g_free(levels);
}

/* A short text as two little-endian words, with zeros after its end. */
typedef struct {
    uint64_t front, back;
} Packed;

static inline uint64_t four_bytes(const char *text) {
    uint32_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return GUINT32_FROM_LE(bytes);
}

static inline uint64_t eight_bytes(const void *text) {
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return GUINT64_FROM_LE(bytes);
}

/* For a text that may be read for LEVELS_REACH bytes, however short it is. */
static inline Packed pack_reaching(const char *text, size_t length) {
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char *mask = (const char *)ones_then_zeros + LEVELS_REACH - length;
    return (Packed){eight_bytes(text) & eight_bytes(mask), eight_bytes(text + 8) & eight_bytes(mask + 8)};
}

/* The same words from the text alone. The loads overlap, so none needs a loop. */
static inline Packed pack(const char *text, size_t length) {
    if (length > 8)
        return (Packed){eight_bytes(text), eight_bytes(text + length - 8) >> 8 * (LEVELS_REACH - length)};
    if (length >= 4)
        return (Packed){four_bytes(text) | four_bytes(text + length - 4) << 8 * (length - 4), 0};
    const uint8_t *bytes = (const uint8_t *)text;
    size_t middle = length / 2, last = length - 1;
    return (Packed){
        length ? bytes[0] | (uint64_t)bytes[middle] << 8 * middle | (uint64_t)bytes[last] << 8 * last : 0, 0};
}

static inline bool same_words(Packed a, Packed b) {
    return ((a.front ^ b.front) | (a.back ^ b.back)) == 0;
}

/* The two halves of a full product, folded together, as in wyhash. */
static inline uint64_t mix(uint64_t hash, Packed words) {
    __uint128_t product =
        (__uint128_t)(words.front ^ 0x9e3779b97f4a7c15U) * (words.back ^ hash ^ 0xd6e8feb86659fd93U);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint32_t hash_ending(uint64_t hash, Packed last) {
    return (uint32_t)(mix(hash, last) * 0x9e3779b97f4a7c15U >> 32);
}

static inline uint32_t hash_of(const char *text, size_t length) {
    uint64_t hash = 0;
    for (; length > LEVELS_REACH; text += LEVELS_REACH, length -= LEVELS_REACH)
        hash = mix(hash, pack(text, LEVELS_REACH));
    return hash_ending(hash, pack(text, length));
}

static inline bool holds(const Levels *levels, int32_t code, const char *text, size_t length) {
    if (levels_length(levels, code) != length)
        return false;
    if (length > LEVELS_REACH)
        return memcmp(levels_text(levels, code), text, length) == 0;
    return same_words(pack_reaching(levels_text(levels, code), length), pack(text, length));
}

static inline int32_t find_hashed(const Levels *levels, const char *text, size_t length, uint32_t hash) {
    for (size_t at = hash;; at++) {
        LevelSlot slot = levels->slots[at & (levels->slot_count - 1)];
        if (!slot.number || (slot.hash == hash && holds(levels, slot.number - 1, text, length)))
            return slot.number - 1;
    }
}

static int32_t find_slice(const Levels *levels, const char *text, size_t length) {
    if (levels->slots)
        return find_hashed(levels, text, length, hash_of(text, length));
    for (int32_t code = 0; code < levels->count; code++)
        if (holds(levels, code, text, length))
            return code;
    return NO_LEVEL;
}

int32_t levels_find(const Levels *levels, const char *text) {
    if (levels->slots)
        return find_slice(levels, text, strlen(text));
    for (int32_t code = 0; code < levels->count;
         code++) /* a letter or two decide, sooner than a call would */
        for (const char *held = levels_text(levels, code), *sought = text; *held == *sought; held++, sought++)
            if (!*held)
                return code;
    return NO_LEVEL;
}

static void put_slot(Levels *levels, LevelSlot slot) {
    size_t mask = levels->slot_count - 1;
    size_t at = slot.hash & mask;
    while (levels->slots[at].number)
        at = (at + 1) & mask;
    levels->slots[at] = slot;
}

static bool grow_slots(Context *ctx, Levels *levels) {
    size_t old_count = levels->slot_count;
    size_t slot_count = MAX(4 * old_count, (size_t)8 * HASHED_FROM);
    LevelSlot *slots = mem_new0(ctx, LevelSlot, slot_count);
    if (!slots)
        return false;
    mem_auto LevelSlot *old = levels->slots;
    levels->slots = slots;
    levels->slot_count = slot_count;
    for (size_t at = 0; at < old_count; at++)
        if (old[at].number)
            put_slot(levels, old[at]);
    for (int32_t code = 0; !old && code < levels->count; code++)
        put_slot(levels,
                 (LevelSlot){hash_of(levels_text(levels, code), levels_length(levels, code)), code + 1});
    return true;
}

static bool make_room(Context *ctx, Levels *levels, size_t bytes) {
    size_t count = (size_t)levels->count;
    if (count + 2 > levels->starts_room) {
        size_t *starts = mem_resize(ctx, levels->starts, 2 * count + 8, sizeof *starts);
        if (!starts)
            return false;
        starts[0] = 0;
        levels->starts = starts;
        levels->starts_room = 2 * count + 8;
    }
    size_t needed = levels->starts[count] + bytes + LEVELS_REACH;
    if (needed > levels->bytes_room) {
        char *larger = mem_resize(ctx, levels->bytes, 2 * needed + 64, 1);
        if (!larger)
            return false;
        levels->bytes = larger;
        levels->bytes_room = 2 * needed + 64;
    }
    /* A collision costs a wrong branch, so a table is kept sparse while it fits in the cache. */
    size_t slots_wanted = count * (count < SPARSE_BELOW ? 8 : 2);
    return count < HASHED_FROM || slots_wanted < levels->slot_count || grow_slots(ctx, levels);
}

static int32_t append(Context *ctx, Levels *levels, const char *text, size_t length, uint32_t hash) {
    if (!make_room(ctx, levels, length + 1))
        return NO_LEVEL;
    int32_t code = levels->count++;
    char *stored = memcpy(levels->bytes + levels->starts[code], text, length);
    stored[length] = '\0';
    levels->starts[code + 1] = levels->starts[code] + length + 1;
    if (levels->slots)
        put_slot(levels, (LevelSlot){hash, code + 1});
    return code;
}

int32_t levels_add_slice(Context *ctx, Levels *levels, const char *text, size_t length) {
    int32_t code = find_slice(levels, text, length);
    return code != NO_LEVEL ? code : append(ctx, levels, text, length, hash_of(text, length));
}

void levels_expect(const Levels *levels, const char *text, size_t length) {
    if (levels->count >= SPARSE_BELOW)
        __builtin_prefetch(&levels->slots[hash_of(text, length) & (levels->slot_count - 1)]);
}

enum { AT_ONCE = 128 };

/* Some texts that are sought together. No branch waits on memory, so their searches overlap. */
typedef struct {
    const char *base;
    const uint32_t *starts, *ends;
    size_t count;
    Packed words[AT_ONCE]; /* of those that are short */
    uint32_t hashes[AT_ONCE];
} Search;

static void hash_all(const Levels *levels, Search *restrict search) {
    const LevelSlot *slots = levels->slots;
    size_t mask = levels->slot_count - 1;
    for (size_t i = 0; i < search->count; i++) {
        const char *text = search->base + search->starts[i];
        size_t length = search->ends[i] - search->starts[i];
        search->hashes[i] = G_LIKELY(length <= LEVELS_REACH)
                                ? hash_ending(0, search->words[i] = pack_reaching(text, length))
                                : hash_of(text, length);
        __builtin_prefetch(&slots[search->hashes[i] & mask]);
    }
}

/* Looks in the two slots where each text most likely is. A guess is a code + 1, or 0. */
static void guess_all(const Levels *levels, const Search *search, int32_t *restrict guesses) {
    const LevelSlot *slots = levels->slots;
    size_t mask = levels->slot_count - 1;
    for (size_t i = 0; i < search->count; i++) {
        uint32_t hash = search->hashes[i];
        LevelSlot first = slots[hash & mask], second = slots[(hash + 1) & mask];
        guesses[i] = MAX(first.number & -(first.hash == hash), second.number & -(second.hash == hash));
    }
    for (size_t i = 0; levels->count >= SPARSE_BELOW && i < search->count; i++)
        __builtin_prefetch(levels_text(levels, MAX(guesses[i], 1) - 1));
}

static bool settle_all(Context *ctx, Levels *levels, const Search *search, int32_t *restrict codes) {
    for (size_t i = 0; i < search->count; i++) {
        int32_t code = --codes[i];
        size_t length = search->ends[i] - search->starts[i];
        if (G_LIKELY(code != NO_LEVEL && length <= LEVELS_REACH && levels_length(levels, code) == length &&
                     same_words(pack_reaching(levels_text(levels, code), length), search->words[i])))
            continue;
        const char *text = search->base + search->starts[i];
        if ((codes[i] = find_hashed(levels, text, length, search->hashes[i])) == NO_LEVEL &&
            (codes[i] = append(ctx, levels, text, length, search->hashes[i])) == NO_LEVEL)
            return false;
    }
    return true;
}

bool levels_add_many(Context *ctx, Levels *levels, const char *base, const uint32_t *starts,
                     const uint32_t *ends, size_t count, int32_t *codes) {
    if (!levels->slots && !grow_slots(ctx, levels))
        return false;
    Search search;
    search.base = base;
    for (size_t from = 0; from < count; from += AT_ONCE) {
        search.starts = starts + from;
        search.ends = ends + from;
        search.count = MIN(count - from, AT_ONCE);
        hash_all(levels, &search);
        guess_all(levels, &search, codes + from);
        if (!settle_all(ctx, levels, &search, codes + from))
            return false;
    }
    return true;
}

int32_t levels_add(Context *ctx, Levels *levels, const char *text) {
    return levels_add_slice(ctx, levels, text, strlen(text));
}

bool levels_begin_with(const Levels *levels, const Levels *first) {
    int32_t count = first->count;
    return count == 0 || (count <= levels->count && levels->starts[count] == first->starts[count] &&
                          memcmp(levels->bytes, first->bytes, first->starts[count]) == 0);
}

void levels_suggest(const Levels *levels, Suggestion *near) {
    for (int32_t code = 0; code < levels->count; code++)
        suggestion_offer(near, levels_text(levels, code));
}

int32_t levels_require(Context *ctx, const Levels *levels, const char *text, const char *owner,
                       const char *noun) {
    int32_t found = levels_find(levels, text);
    mem_auto const char **texts =
        found == NO_LEVEL ? mem_new(ctx, const char *, (size_t)levels->count) : NULL;
    if (!texts)
        return found;
    Suggestion near = {.typed = text};
    levels_suggest(levels, &near);
    for (int32_t code = 0; code < levels->count; code++)
        texts[code] = levels_text(levels, code);
    g_autofree char *list = text_list(texts, (size_t)levels->count, "`", "and");
    g_autofree char *known = g_strconcat("; it has ", levels->count ? list : "none", NULL);
    refuse(ctx, "`%s` has no %s `%s`%s", owner, noun, text, suggestion_text(&near, known));
    return NO_LEVEL;
}

Levels *levels_reordered(Context *ctx, const Levels *levels, const uint32_t *order) {
    size_t count = (size_t)levels->count;
    g_autoptr(Levels) made = levels_new();
    if (count == 0)
        return g_steal_pointer(&made);
    mem_auto int32_t *numbers = mem_new(ctx, int32_t, count);
    made->starts = mem_new(ctx, size_t, made->starts_room = count + 1);
    made->bytes = mem_new(ctx, char, made->bytes_room = levels->starts[count] + LEVELS_REACH);
    made->slots = levels->slots ? mem_new(ctx, LevelSlot, made->slot_count = levels->slot_count) : NULL;
    if (!numbers || !made->starts || !made->bytes || (levels->slots && !made->slots))
        return NULL;
    made->starts[0] = 0;
    for (size_t place = 0; place < count; place++) {
        int32_t code = (int32_t)order[place];
        size_t size = levels_length(levels, code) + 1;
        memcpy(made->bytes + made->starts[place], levels_text(levels, code), size);
        made->starts[place + 1] = made->starts[place] + size;
        numbers[code] = ++made->count;
    }
    for (size_t at = 0; made->slots && at < made->slot_count; at++) {
        LevelSlot slot = levels->slots[at];
        made->slots[at] = (LevelSlot){slot.hash, (slot.number > 0) * numbers[MAX(slot.number, 1) - 1]};
    }
    return g_steal_pointer(&made);
}
