#include "numeric/sort.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct {
    uint64_t key;
    uint32_t position;
} Keyed;

/* Bits that order as the number does. */
static uint64_t key_of(double value) {
    if (isnan(value))
        return UINT64_MAX;
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Most-significant-digit radix sort on the bits in which the keys differ. */
static void radix_sort(Keyed *items, Keyed *spare, size_t count) {
    enum { SMALL = 32, MOST_BITS = 11 };
    if (count <= SMALL) {
        insertion_sort(items, count);
        return;
    }
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, items[i].key);
        high = MAX(high, items[i].key);
    }
    if (low == high)
        return;
    int bits = MIN((int)g_bit_storage(count), MOST_BITS);
    int shift = MAX((int)g_bit_storage(high - low) - bits, 0);
    size_t buckets = ((high - low) >> shift) + 1;
    uint32_t next[(1 << MOST_BITS) + 1];
    memset(next, 0, (buckets + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[((items[i].key - low) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        next[b] += next[b - 1];
    for (size_t i = 0; i < count; i++)
        spare[next[(items[i].key - low) >> shift]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t b = 0, start = 0; shift > 0 && b < buckets; start = next[b++])
        if (next[b] - start > 1)
            radix_sort(items + start, spare, next[b] - start);
}

bool sort_order(Context *ctx, const double *values, size_t count, uint32_t *order) {
    mem_auto Keyed *items = mem_new(ctx, Keyed, 2 * count);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (Keyed){key_of(values[i]), (uint32_t)i};
    radix_sort(items, items + count, count);
    for (size_t i = 0; i < count; i++)
        order[i] = items[i].position;
    return context_continue(ctx);
}

/* Whether the values are whole numbers in a range no wider than their count, give or take. */
static bool small_whole_range(const double *values, size_t count, double *low, size_t *width) {
    double high = -INFINITY;
    *low = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (isnan(value))
            continue;
        if (!(fabs(value) < 0x1p52) || value != (double)(int64_t)value)
            return false;
        *low = MIN(*low, value);
        high = MAX(high, value);
    }
    if (!(high >= *low && high - *low < 2.0 * (double)count + 64))
        return false;
    *width = (size_t)(high - *low) + 1;
    return true;
}

static double *distinct_by_table(Context *ctx, const double *values, size_t count, double low, size_t width,
                                 int32_t *codes, size_t *distinct) {
    mem_auto int32_t *code_of = mem_new0(ctx, int32_t, width);
    double *found = code_of ? mem_new(ctx, double, MIN(width, count)) : NULL;
    if (!found)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            code_of[(int64_t)(values[i] - low)] = 1;
    for (size_t k = 0; k < width; k++)
        if (code_of[k]) {
            code_of[k] = (int32_t)*distinct;
            found[(*distinct)++] = low + (double)k;
        }
    for (size_t i = 0; i < count; i++)
        codes[i] = isnan(values[i]) ? -1 : code_of[(int64_t)(values[i] - low)];
    return found;
}

double *sort_distinct(Context *ctx, const double *values, size_t count, int32_t *codes, size_t *distinct) {
    *distinct = 0;
    double low;
    size_t width;
    if (small_whole_range(values, count, &low, &width))
        return distinct_by_table(ctx, values, count, low, width, codes, distinct);
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    double *found = order && sort_order(ctx, values, count, order) ? mem_new(ctx, double, count) : NULL;
    for (size_t i = 0; found && i < count; i++) {
        double value = values[order[i]];
        if (!isnan(value) && (*distinct == 0 || value != found[*distinct - 1]))
            found[(*distinct)++] = value + 0.0;
        codes[order[i]] = isnan(value) ? -1 : (int32_t)*distinct - 1;
    }
    return found;
}

/* Moves the values below `pivot` (or, with `or_equal`, not above it) to the front, without a branch that
 * depends on them. Returns how many there are. */
static inline size_t partition(double *values, size_t count, double pivot, bool or_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += or_equal ? value <= pivot : value < pivot;
    }
    return front;
}

/* The median of three values from scattered places, so that no common order of the data is a bad case. */
static double choose_pivot(const double *values, size_t count, uint64_t *scatter) {
    double picks[3];
    for (int i = 0; i < 3; i++) {
        *scatter = *scatter * 6364136223846793005U + 1442695040888963407U;
        picks[i] = values[(*scatter >> 32) * count >> 32];
    }
    return MAX(MIN(picks[0], picks[1]), MIN(MAX(picks[0], picks[1]), picks[2]));
}

void sort_select(double *values, size_t count, size_t k) {
    uint64_t scatter = count;
    while (count > 1) {
        double pivot = choose_pivot(values, count, &scatter);
        size_t front = partition(values, count, pivot, false);
        if (front == 0) {
            front = partition(values, count, pivot, true);
            if (k < front)
                return;
        }
        if (k < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            k -= front;
        }
    }
}
