#include "numeric/sort.h"

#include "base/memory.h"
#include "base/simd.h"
#include "numeric/partition.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 11, MOST_DIGITS = 3 };

static const uint64_t MISSING_RANK = UINT64_MAX;

/* Bits that order as the row should. */
static inline uint64_t rank_of(SortKey key, size_t row) {
    if (key.codes) {
        int32_t code = key.codes[row];
        return code < 0 ? MISSING_RANK : (uint64_t)(key.falling ? INT32_MAX - code : code);
    }
    double value = key.falling ? 0.0 - key.numbers[row] : 0.0 + key.numbers[row];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? MISSING_RANK : bits ^ ((uint64_t)((int64_t)bits >> 63) | UINT64_C(1) << 63);
}

/* The lowest and highest ranks that are not missing. */
typedef struct {
    uint64_t low, high;
} Bounds;

static const Bounds NO_BOUNDS = {UINT64_MAX, 0};

static inline void bounds_include(Bounds *bounds, uint64_t rank) {
    bounds->low = MIN(bounds->low, rank);
    bounds->high = MAX(bounds->high, rank == MISSING_RANK ? 0 : rank);
}

/* Keeps the leading bits in which ranks differ, as a prefix. Missing ones get `last`, above all others. */
typedef struct {
    uint64_t low, last;
    int shift;
} Prefix;

static Prefix prefix_within(Bounds bounds, int bits) {
    uint64_t span = bounds.high > bounds.low ? bounds.high - bounds.low : 0;
    int shift = MAX((int)g_bit_storage(span) - bits, 0);
    shift += ((span >> shift) + 1) >> bits != 0;
    return (Prefix){bounds.low, (span >> shift) + 1, shift};
}

static inline uint64_t prefix_of(Prefix prefix, uint64_t rank) {
    return rank == MISSING_RANK ? prefix.last : (rank - prefix.low) >> prefix.shift;
}

static void insertion_sort(uint32_t *order, uint64_t *ranks, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t rank = ranks[i];
        uint32_t row = order[i];
        size_t at = i;
        for (; at > 0 && ranks[at - 1] > rank; at--) {
            ranks[at] = ranks[at - 1];
            order[at] = order[at - 1];
        }
        ranks[at] = rank;
        order[at] = row;
    }
}

/* Sorts by a prefix about twice as long as the count, least significant digit first, and leaves the prefixes
 * in `ranks`. True if the prefix was the whole rank. */
G_GNUC_NO_INLINE static bool radix_sort(uint32_t *order, uint64_t *ranks, uint64_t *spare, size_t count,
                                        Bounds bounds) {
    int bits = MIN((int)g_bit_storage(count), DIGIT_BITS);
    Prefix prefix = prefix_within(bounds, MIN(bits * (count >> 15 ? MOST_DIGITS : 2), 32));
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    uint64_t *from = ranks, *to = spare;
    for (size_t i = 0; i < count; i++)
        from[i] = prefix_of(prefix, ranks[i]) << 32 | order[i];
    for (int shift = 32; shift < 64 && prefix.last >> (shift - 32); shift += bits) {
        uint32_t next[1 << DIGIT_BITS];
        memset(next, 0, (mask + 1) * sizeof *next);
        for (size_t i = 0; i < count; i++)
            next[from[i] >> shift & mask]++;
        for (uint32_t digit = 0, placed = 0; digit <= mask; digit++) {
            placed += next[digit];
            next[digit] = placed - next[digit];
        }
        for (size_t i = 0; i < count; i++)
            to[next[from[i] >> shift & mask]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)from[i];
        ranks[i] = from[i] >> 32;
    }
    return prefix.shift == 0;
}

typedef struct {
    const SortKey *first, *end;
} Keys;

/* Sorts some rows, and then each run that is still tied: on the rest of the same key, or on the next. */
static void sort_run(Keys keys, uint32_t *order, size_t count, uint64_t *ranks, uint64_t *spare) {
    enum { FEW = 24, FETCH_AHEAD = 64 };
    Bounds bounds;
    for (;; keys.first++) {
        if (keys.first == keys.end)
            return;
        SortKey key = *keys.first;
        uint64_t differences = 0, first = rank_of(key, order[0]);
        bounds = NO_BOUNDS;
        for (size_t i = 0; i < count; i++) {
            if (!key.codes && i + FETCH_AHEAD < count)
                __builtin_prefetch(key.numbers + order[i + FETCH_AHEAD]);
            uint64_t rank = ranks[i] = rank_of(key, order[i]);
            bounds_include(&bounds, rank);
            differences |= rank ^ first;
        }
        if (differences)
            break;
    }
    if (count <= FEW)
        insertion_sort(order, ranks, count);
    keys.first += count <= FEW || radix_sort(order, ranks, spare, count, bounds);
    for (size_t start = 0, end; keys.first < keys.end && start < count; start = end) {
        for (end = start + 1; end < count && ranks[end] == ranks[start];)
            end++;
        if (end - start > 1)
            sort_run(keys, order + start, end - start, ranks + start, spare);
    }
}

static bool sort_serially(Context *ctx, Keys keys, uint32_t *order, size_t count) {
    if (count < 2)
        return true;
    mem_auto uint64_t *ranks = mem_new(ctx, uint64_t, 2 * count);
    if (ranks)
        sort_run(keys, order, count, ranks, ranks + count);
    return ranks;
}

/* A long sort first deals the rows into buckets by one digit; each is then sorted in the cache. */
typedef struct {
    Keys keys;
    Stripes stripes;
    Bounds bounds[MOST_STRIPES];
    Prefix prefix;
    int32_t *buckets;
    uint32_t *order;
    const uint32_t *starts;
} Deal;

VECTORISED static bool bound_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    Deal *deal = data;
    Range range = stripe_range(deal->stripes, stripe);
    SortKey key = *deal->keys.first;
    Bounds bounds = NO_BOUNDS;
    for (size_t row = range.start; row < range.end; row++)
        bounds_include(&bounds, rank_of(key, row));
    deal->bounds[stripe] = bounds;
    return true;
}

VECTORISED static void choose_buckets(void *data, Range range) {
    const Deal *deal = data;
    SortKey key = *deal->keys.first;
    Prefix prefix = deal->prefix;
    int32_t *buckets = deal->buckets;
    for (size_t row = range.start; row < range.end; row++)
        buckets[row] = (int32_t)prefix_of(prefix, rank_of(key, row));
}

static bool sort_bucket(Context *ctx, void *data, size_t bucket) {
    const Deal *deal = data;
    return deal->keys.first == deal->keys.end ||
           sort_serially(ctx, deal->keys, deal->order + deal->starts[bucket],
                         deal->starts[bucket + 1] - deal->starts[bucket]);
}

static bool sort_in_buckets(Context *ctx, Keys keys, size_t rows, uint32_t *order) {
    enum { BUCKET_BITS = 12 };
    Deal deal = {keys, stripes_of(rows, 8), .order = order};
    if (!parallel_for(ctx, deal.stripes.count, 0.5 * (double)rows, bound_stripe, &deal))
        return false;
    Bounds bounds = NO_BOUNDS;
    for (size_t stripe = 0; stripe < deal.stripes.count; stripe++)
        bounds =
            (Bounds){MIN(bounds.low, deal.bounds[stripe].low), MAX(bounds.high, deal.bounds[stripe].high)};
    deal.prefix = prefix_within(bounds, BUCKET_BITS);
    mem_auto int32_t *buckets = deal.buckets = mem_new(ctx, int32_t, rows);
    if (!buckets || !parallel_rows(ctx, rows, 0.5, choose_buckets, &deal))
        return false;
    mem_auto uint32_t *starts = partition_rows(ctx, (Grouping){rows, deal.prefix.last + 1, buckets}, order);
    deal.starts = starts;
    deal.keys.first += deal.prefix.shift == 0;
    return starts && parallel_for(ctx, deal.prefix.last + 1, 8.0 * (double)rows, sort_bucket, &deal);
}

static bool is_sorted(Keys keys, size_t rows) {
    for (size_t row = 1; row < rows; row++)
        for (const SortKey *key = keys.first; key < keys.end; key++) {
            uint64_t before = rank_of(*key, row - 1), here = rank_of(*key, row);
            if (before > here)
                return false;
            if (before < here)
                break;
        }
    return true;
}

bool sort_rows(Context *ctx, const SortKey *keys, size_t key_count, size_t rows, uint32_t *order) {
    enum { BUCKETED_FROM = 1 << 16 };
    Keys all = {keys, keys + key_count};
    bool sorted = is_sorted(all, rows);
    if (!sorted && rows >= BUCKETED_FROM)
        return sort_in_buckets(ctx, all, rows, order);
    for (size_t row = 0; row < rows; row++)
        order[row] = (uint32_t)row;
    return sorted || sort_serially(ctx, all, order, rows);
}

bool sort_order(Context *ctx, const double *values, size_t count, uint32_t *order) {
    return sort_rows(ctx, &(SortKey){.numbers = values}, 1, count, order);
}

/* Whether the values are whole numbers in a range no wider than their count, give or take. */
VECTORISED static bool small_whole_range(const double *values, size_t count, double *low, size_t *width) {
    double lowest = INFINITY, highest = -INFINITY, fraction = 0;
    for (size_t start = 0; start < count && fraction == 0; start += STRIPE_UNIT) {
        size_t end = MIN(start + STRIPE_UNIT, count);
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : fraction)
        for (size_t i = start; i < end; i++) {
            double value = values[i];
            double or_high = value == value ? value : INFINITY;
            double or_low = value == value ? value : -INFINITY;
            lowest = or_high < lowest ? or_high : lowest;
            highest = or_low > highest ? or_low : highest;
            fraction += floor(value) < value ? 1.0 : 0.0;
        }
    }
    if (fraction > 0 || !(highest >= lowest && highest - lowest < 4.0 * (double)count + 64))
        return false;
    *low = lowest;
    *width = (size_t)(highest - lowest) + 1;
    return *width <= INT32_MAX;
}

typedef struct {
    const double *values;
    double low;
    const int32_t *code_of;
    int32_t *codes;
} Offsets;

VECTORISED static void take_offsets(void *data, Range range) {
    Offsets offsets = *(Offsets *)data;
    for (size_t i = range.start; i < range.end; i++) {
        double value = offsets.values[i];
        offsets.codes[i] = (int32_t)(value == value ? value - offsets.low : -1);
    }
}

static void look_up_codes(void *data, Range range) {
    Offsets offsets = *(Offsets *)data;
    for (size_t i = range.start; i < range.end; i++)
        offsets.codes[i] = offsets.code_of[offsets.codes[i]];
}

static double *distinct_by_table(Context *ctx, const double *values, size_t count, double low, size_t width,
                                 int32_t *codes, size_t *distinct) {
    mem_auto int32_t *slots = mem_new0(ctx, int32_t, width + 1);
    mem_auto double *found = slots ? mem_new(ctx, double, MIN(width, count) + 1) : NULL;
    if (!found)
        return NULL;
    int32_t *code_of = slots + 1;
    Offsets offsets = {values, low, code_of, codes};
    if (!parallel_rows(ctx, count, 0.3, take_offsets, &offsets))
        return NULL;
    for (size_t i = 0; i < count; i++)
        code_of[codes[i]] = 1;
    code_of[-1] = -1;
    size_t seen = 0;
    for (size_t offset = 0; offset < width; offset++) {
        bool occurs = code_of[offset];
        code_of[offset] = (int32_t)seen;
        found[seen] = low + (double)offset;
        seen += occurs;
    }
    *distinct = seen;
    return seen == width || parallel_rows(ctx, count, 0.5, look_up_codes, &offsets) ? g_steal_pointer(&found)
                                                                                    : NULL;
}

double *sort_distinct(Context *ctx, const double *values, size_t count, int32_t *codes, size_t *distinct) {
    *distinct = 0;
    double low;
    size_t width;
    if (small_whole_range(values, count, &low, &width))
        return distinct_by_table(ctx, values, count, low, width, codes, distinct);
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    double *found = order && sort_order(ctx, values, count, order) ? mem_new(ctx, double, count) : NULL;
    if (!found)
        return NULL;
    for (size_t i = 0; i < count; i++)
        found[i] = values[order[i]] + 0.0;
    size_t seen = 0;
    double previous = NAN;
    for (size_t i = 0; i < count; i++) {
        double value = found[i];
        found[seen] = value;
        seen += value != previous && !isnan(value);
        codes[order[i]] = isnan(value) ? -1 : (int32_t)seen - 1;
        previous = value;
    }
    *distinct = seen;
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

/* A value from a scattered place, so that no common order of the data is a bad case. */
static inline double pick(const double *values, size_t count, uint64_t *scatter) {
    *scatter = *scatter * 6364136223846793005U + 1442695040888963407U;
    return values[(*scatter >> 32) * count >> 32];
}

/* Among many values, one that a sample puts just past rank `k` on the side of the middle, so that the part
 * left to search is the small one (Floyd and Rivest 1975). Among few, the median of three. */
static double choose_pivot(const double *values, size_t count, size_t k, uint64_t *scatter) {
    enum { SAMPLED_FROM = 256, LARGEST_SAMPLE = 1024 };
    if (count < SAMPLED_FROM) {
        double a = pick(values, count, scatter), b = pick(values, count, scatter),
               c = pick(values, count, scatter);
        return MAX(MIN(a, b), MIN(MAX(a, b), c));
    }
    double sample[LARGEST_SAMPLE];
    size_t size = MIN((size_t)sqrt((double)count), LARGEST_SAMPLE);
    for (size_t i = 0; i < size; i++)
        sample[i] = pick(values, count, scatter);
    double share = ((double)k + 0.5) / (double)count;
    double margin = 1.5 * sqrt(share * (1 - share) * (double)size) + 1;
    double place = share * (double)size, middle = 0.5 * (double)size;
    size_t rank = (size_t)(share < 0.5 ? MIN(place + margin, middle) : MAX(place - margin, middle));
    sort_select(sample, size, rank);
    return sample[rank];
}

void sort_select(double *values, size_t count, size_t k) {
    uint64_t scatter = count;
    while (count > 1) {
        double pivot = choose_pivot(values, count, k, &scatter);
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
