/* Sorting levels. Each text gets a key whose bytes order as text_compare_natural does, and the keys are
 * radix-sorted a few bytes at a time. What they leave tied, that function settles. */
#include "base/parallel.h"
#include "base/text.h"
#include "frame/levels.h"
#include "numeric/sort.h"

#include <stdlib.h>

enum {
    STEP = 6,          /* bytes of a key that a double holds exactly */
    LONGEST_KEY = 240, /* bounds the recursion */
    LONGEST_NUMBER = 99,
    KEY_GROWTH = 3, /* a lone digit takes three bytes */
    SORTED_FOR_A_LATECOMER = 16,
};

typedef struct {
    const Levels *levels;
    char *keys; /* each at KEY_GROWTH times its text's offset, and ending in NUL */
    uint32_t *codes;
    double *steps;
    double *unsorted; /* scratch, as is `order` */
    uint32_t *order;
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

static char *key_of(const Sorter *sorter, uint32_t code) {
    return sorter->keys + KEY_GROWTH * sorter->levels->starts[code];
}

static void write_keys(void *data, Range range) {
    const Sorter *sorter = data;
    for (size_t code = range.start; code < range.end; code++)
        *write_key(key_of(sorter, (uint32_t)code), levels_text(sorter->levels, (int32_t)code)) = '\0';
}

/* STEP bytes of a key that has not ended before them, with zeros from its end on. */
static uint64_t key_step(const Sorter *sorter, uint32_t code, size_t depth) {
    uint64_t bytes;
    memcpy(&bytes, key_of(sorter, code) + depth, sizeof bytes);
    bytes = GUINT64_FROM_LE(bytes);
    uint64_t zeros = (bytes - 0x0101010101010101U) & ~bytes & 0x8080808080808080U; /* exact for the first */
    return GUINT64_SWAP_LE_BE(bytes & (zeros ^ (zeros - 1))) >> 8 * (sizeof bytes - STEP);
}

static int compare_codes(const void *a, const void *b, void *levels) {
    return text_compare_natural(levels_text(levels, *(const int32_t *)a),
                                levels_text(levels, *(const int32_t *)b));
}

/* Sorts the codes by one step of their keys, which it leaves beside them in `steps`. */
static bool sort_by_step(Context *ctx, const Sorter *sorter, Range range, size_t depth) {
    size_t count = range.end - range.start;
    uint32_t *codes = sorter->codes + range.start;
    uint32_t *order = sorter->order + range.start;
    double *steps = sorter->steps + range.start;
    double *unsorted = sorter->unsorted + range.start;
    for (size_t i = 0; i < count; i++)
        unsorted[i] = (double)(int64_t)key_step(sorter, codes[i], depth);
    if (!sort_order(ctx, unsorted, count, order))
        return false;
    for (size_t i = 0; i < count; i++) {
        steps[i] = unsorted[order[i]];
        order[i] = codes[order[i]];
    }
    memcpy(codes, order, count * sizeof *codes);
    return true;
}

/* The end of the run of equal steps that begins at `start`. */
static size_t run_end(const Sorter *sorter, size_t start, size_t limit) {
    size_t end = start + 1;
    while (end < limit && sorter->steps[end] == sorter->steps[start])
        end++;
    return end;
}

/* Finishes a range that is sorted by its keys' first `depth` bytes. */
static bool sort_ties(Context *ctx, const Sorter *sorter, Range range, size_t depth) {
    for (Range run = {range.start}; run.start < range.end; run.start = run.end) {
        run.end = run_end(sorter, run.start, range.end);
        size_t count = run.end - run.start;
        bool keys_go_on = (int64_t)sorter->steps[run.start] & 0xff && depth < LONGEST_KEY;
        if (count > 1 && !keys_go_on)
            qsort_r(sorter->codes + run.start, count, sizeof *sorter->codes, compare_codes,
                    (void *)sorter->levels);
        else if (count > 1 &&
                 !(sort_by_step(ctx, sorter, run, depth) && sort_ties(ctx, sorter, run, depth + STEP)))
            return false;
    }
    return true;
}

typedef struct {
    const Sorter *sorter;
    size_t depth;
    size_t cuts[MOST_STRIPES + 1]; /* between runs */
} Shares;

static bool sort_share(Context *ctx, void *data, size_t index) {
    const Shares *shares = data;
    return sort_ties(ctx, shares->sorter, (Range){shares->cuts[index], shares->cuts[index + 1]},
                     shares->depth);
}

/* The first step that tells texts apart is taken alone, and the runs that it leaves in parallel. */
static bool sort_all(Context *ctx, const Sorter *sorter, size_t count) {
    Shares shares = {sorter};
    do {
        if (!sort_by_step(ctx, sorter, (Range){0, count}, shares.depth))
            return false;
        shares.depth += STEP;
    } while (sorter->steps[0] == sorter->steps[count - 1] && (int64_t)sorter->steps[0] & 0xff &&
             shares.depth < LONGEST_KEY);
    Stripes stripes = stripes_of(count, MOST_STRIPES);
    for (size_t i = 0; i < stripes.count; i++)
        shares.cuts[i + 1] = run_end(sorter, MAX(stripe_range(stripes, i).end, shares.cuts[i]) - 1, count);
    return parallel_for(ctx, stripes.count, 50.0 * (double)count, sort_share, &shares);
}

/* How many of the sorted levels come before a later one. */
static uint32_t place_among_sorted(const Levels *levels, uint32_t code) {
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)levels->sorted; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_codes(&middle, &code, (void *)levels) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts each later level in its place among the sorted ones. The codes start in rising order. */
static void insert_latecomers(const Levels *levels, uint32_t *codes) {
    uint32_t *late = codes + levels->sorted, *out = codes, next = 0;
    size_t count = (size_t)(levels->count - levels->sorted);
    qsort_r(late, count, sizeof *late, compare_codes, (void *)levels);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t place = place_among_sorted(levels, late[i]); next < place;)
            *out++ = next++;
        *out++ = late[i];
    }
    while (next < (uint32_t)levels->sorted)
        *out++ = next++;
}

static uint32_t *natural_order(Context *ctx, const Levels *levels) {
    size_t count = (size_t)levels->count;
    mem_auto uint32_t *codes = mem_new(ctx, uint32_t, count);
    for (size_t code = 0; codes && code < count; code++)
        codes[code] = (uint32_t)code;
    if (!codes || count < 2)
        return g_steal_pointer(&codes);
    if (levels->count - levels->sorted <= levels->sorted / SORTED_FOR_A_LATECOMER) {
        insert_latecomers(levels, codes);
        return g_steal_pointer(&codes);
    }
    mem_auto char *keys = mem_new(ctx, char, KEY_GROWTH * levels->starts[count] + sizeof(uint64_t));
    mem_auto double *steps = mem_new(ctx, double, 2 * count);
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    if (!keys || !steps || !order)
        return NULL;
    Sorter sorter = {levels, keys, codes, steps, steps + count, order};
    return parallel_rows(ctx, count, 50, write_keys, &sorter) && sort_all(ctx, &sorter, count)
               ? g_steal_pointer(&codes)
               : NULL;
}

Levels *levels_sorted(Context *ctx, const Levels *levels, int32_t *new_codes) {
    mem_auto uint32_t *order = natural_order(ctx, levels);
    for (int32_t place = 0; order && place < levels->count; place++)
        new_codes[order[place]] = place;
    Levels *made = order ? levels_reordered(ctx, levels, order) : NULL;
    if (made)
        made->sorted = made->count;
    return made;
}
