/* Sorting levels. Each text gets a key whose bytes order as text_compare_natural does, and the keys are
 * radix-sorted a few bytes at a time. What they leave tied, that function settles. */
#include "base/text.h"
#include "frame/levels.h"
#include "numeric/sort.h"

#include <stdlib.h>

enum {
    STEP = 6,          /* bytes of a key that a double holds exactly */
    LONGEST_KEY = 240, /* bounds the recursion */
    LONGEST_NUMBER = 99,
    KEY_GROWTH = 3, /* a lone digit takes three bytes */
    FEW = 8,
};

typedef struct {
    Context *ctx;
    const Levels *levels;
    char *keys;
    size_t *key_starts;
    double *steps;   /* scratch, beside the codes being sorted */
    uint32_t *order; /* the same */
} Sorter;

/* A run of digits becomes '0', its length, and its digits. Returns the end of the key. */
static char *write_key(char *key, const char *text) {
    for (const char *limit = key + LONGEST_KEY; *text && key < limit;) {
        if (g_ascii_isdigit(*text)) {
            while (*text == '0')
                text++;
            *key++ = '0';
            char *length = key++;
            for (*length = 1; g_ascii_isdigit(*text) && *length <= LONGEST_NUMBER; ++*length)
                *key++ = *text++;
            if (*length > LONGEST_NUMBER)
                return length + 1;
        } else if ((unsigned char)*text < 0x80) {
            *key++ = (char)(*text + (g_ascii_isupper(*text) ? 'a' - 'A' : 0));
            text++;
        } else {
            key += g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(text)), key);
            text = g_utf8_next_char(text);
        }
    }
    return key;
}

static uint64_t key_step(const Sorter *sorter, uint32_t code, size_t depth) {
    size_t start = sorter->key_starts[code] + depth;
    size_t length = MIN(sorter->key_starts[code + 1] - start, STEP);
    uint64_t bytes;
    memcpy(&bytes, sorter->keys + start, sizeof bytes);
    return GUINT64_FROM_BE(bytes) >> 8 * (sizeof bytes - length) << 8 * (STEP - length);
}

static int compare_codes(const void *a, const void *b, void *levels) {
    return text_compare_natural(levels_text(levels, *(const int32_t *)a),
                                levels_text(levels, *(const int32_t *)b));
}

static bool key_ended(const Sorter *sorter, uint32_t code, size_t depth) {
    return sorter->key_starts[code] + depth >= sorter->key_starts[code + 1];
}

static double step_value(const Sorter *sorter, uint32_t code, size_t depth) {
    return key_ended(sorter, code, depth) ? 0 : (double)(int64_t)key_step(sorter, code, depth);
}

/* Sorts codes whose keys agree in their first `depth` bytes. */
static bool sort_codes(const Sorter *sorter, uint32_t *codes, size_t first, size_t count, size_t depth) {
    uint32_t *part = codes + first;
    double *steps = sorter->steps + first;
    uint32_t *order = sorter->order + first;
    bool more = false;
    for (size_t i = 0; count >= FEW && depth < LONGEST_KEY && i < count; i++)
        more |= (steps[i] = step_value(sorter, part[i], depth)) != 0;
    if (!more) {
        qsort_r(part, count, sizeof *part, compare_codes, (void *)sorter->levels);
        return true;
    }
    if (!sort_order(sorter->ctx, steps, count, order))
        return false;
    uint32_t tied_mark = UINT32_C(1) << 31; /* on a code that ties with the one before */
    double previous = -1;
    for (size_t i = 0; i < count; i++) {
        double step = steps[order[i]];
        order[i] = part[order[i]] | (step == previous ? tied_mark : 0);
        previous = step;
    }
    for (size_t i = 0; i < count; i++)
        part[i] = order[i] & ~tied_mark;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && order[end] & tied_mark)
            end++;
        if (end - start > 1 && !sort_codes(sorter, codes, first + start, end - start, depth + STEP))
            return false;
    }
    return true;
}

static uint32_t *natural_order(Context *ctx, const Levels *levels) {
    size_t count = (size_t)levels->count;
    mem_auto char *keys =
        mem_new(ctx, char, KEY_GROWTH *(count ? levels->starts[count] : 0) + sizeof(uint64_t));
    mem_auto size_t *key_starts = mem_new(ctx, size_t, count + 1);
    mem_auto double *steps = mem_new(ctx, double, count);
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    mem_auto uint32_t *codes = mem_new(ctx, uint32_t, count);
    if (!keys || !key_starts || !steps || !order || !codes)
        return NULL;
    key_starts[0] = 0;
    for (int32_t code = 0; code < levels->count; code++) {
        codes[code] = (uint32_t)code;
        key_starts[code + 1] = (size_t)(write_key(keys + key_starts[code], levels_text(levels, code)) - keys);
    }
    Sorter sorter = {ctx, levels, keys, key_starts, steps, order};
    return sort_codes(&sorter, codes, 0, count, 0) ? g_steal_pointer(&codes) : NULL;
}

Levels *levels_sorted(Context *ctx, const Levels *levels, int32_t *new_codes) {
    mem_auto uint32_t *order = natural_order(ctx, levels);
    for (int32_t place = 0; order && place < levels->count; place++)
        new_codes[order[place]] = place;
    return order ? levels_reordered(ctx, levels, order) : NULL;
}
