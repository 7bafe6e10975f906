#include "frame/levels.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { HASHED_FROM = 8 };

Levels *levels_new(void) {
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){.refs = 1};
    return levels;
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

static size_t hash_of(const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        if (length - at >= sizeof word)
            memcpy(&word, text + at, sizeof word);
        else
            for (size_t i = at; i < length; i++)
                word = word << 8 | (unsigned char)text[i];
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash * 0x9e3779b97f4a7c15U >> 24;
}

static bool holds(const Levels *levels, int32_t code, const char *text, size_t length) {
    return levels_length(levels, code) == length && memcmp(levels_text(levels, code), text, length) == 0;
}

/* The slot that holds the text, or the empty one where it would go. */
static int32_t *slot_for(const Levels *levels, const char *text, size_t length) {
    size_t mask = levels->slot_count - 1;
    size_t at = hash_of(text, length) & mask;
    while (levels->slots[at] && !holds(levels, levels->slots[at] - 1, text, length))
        at = (at + 1) & mask;
    return &levels->slots[at];
}

static int32_t find_slice(const Levels *levels, const char *text, size_t length) {
    if (levels->slots)
        return *slot_for(levels, text, length) - 1;
    for (int32_t code = 0; code < levels->count; code++)
        if (holds(levels, code, text, length))
            return code;
    return NO_LEVEL;
}

int32_t levels_find(const Levels *levels, const char *text) {
    return find_slice(levels, text, strlen(text));
}

static bool grow_slots(Context *ctx, Levels *levels) {
    size_t slot_count = MAX(4 * levels->slot_count, (size_t)8 * HASHED_FROM);
    int32_t *slots = mem_new0(ctx, int32_t, slot_count);
    if (!slots)
        return false;
    mem_free(levels->slots);
    levels->slots = slots;
    levels->slot_count = slot_count;
    for (int32_t code = 0; code < levels->count; code++)
        *slot_for(levels, levels_text(levels, code), levels_length(levels, code)) = code + 1;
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
    size_t needed = levels->starts[count] + bytes;
    if (needed > levels->bytes_room) {
        char *larger = mem_resize(ctx, levels->bytes, 2 * needed + 64, 1);
        if (!larger)
            return false;
        levels->bytes = larger;
        levels->bytes_room = 2 * needed + 64;
    }
    return count < HASHED_FROM || 2 * count < levels->slot_count || grow_slots(ctx, levels);
}

int32_t levels_add_slice(Context *ctx, Levels *levels, const char *text, size_t length) {
    int32_t code = find_slice(levels, text, length);
    if (code != NO_LEVEL || !make_room(ctx, levels, length + 1))
        return code;
    code = levels->count++;
    char *stored = memcpy(levels->bytes + levels->starts[code], text, length);
    stored[length] = '\0';
    levels->starts[code + 1] = levels->starts[code] + length + 1;
    if (levels->slots)
        *slot_for(levels, text, length) = code + 1;
    return code;
}

int32_t levels_add(Context *ctx, Levels *levels, const char *text) {
    return levels_add_slice(ctx, levels, text, strlen(text));
}

int32_t levels_require(Context *ctx, const Levels *levels, const char *text, const char *owner,
                       const char *noun) {
    int32_t found = levels_find(levels, text);
    mem_auto const char **texts =
        found == NO_LEVEL ? mem_new(ctx, const char *, (size_t)levels->count) : NULL;
    if (!texts)
        return found;
    Suggestion near = {.typed = text};
    for (int32_t code = 0; code < levels->count; code++)
        suggestion_offer(&near, texts[code] = levels_text(levels, code));
    g_autofree char *list = text_list(texts, (size_t)levels->count, "`", "and");
    g_autofree char *known = g_strconcat("; it has ", levels->count ? list : "none", NULL);
    refuse(ctx, "`%s` has no %s `%s`%s", owner, noun, text, suggestion_text(&near, known));
    return NO_LEVEL;
}

typedef struct {
    const char *text;
    int32_t code;
} Entry;

static int compare_entries(const void *a, const void *b) {
    return text_compare_natural(((const Entry *)a)->text, ((const Entry *)b)->text);
}

Levels *levels_sorted(Context *ctx, const Levels *levels, int32_t *new_codes) {
    mem_auto Entry *entries = mem_new(ctx, Entry, (size_t)levels->count);
    if (!entries)
        return NULL;
    for (int32_t code = 0; code < levels->count; code++)
        entries[code] = (Entry){levels_text(levels, code), code};
    qsort(entries, (size_t)levels->count, sizeof *entries, compare_entries);
    g_autoptr(Levels) sorted = levels_new();
    for (int32_t place = 0; place < levels->count; place++)
        if ((new_codes[entries[place].code] = levels_add(ctx, sorted, entries[place].text)) == NO_LEVEL)
            return NULL;
    return g_steal_pointer(&sorted);
}
