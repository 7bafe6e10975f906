#include "stats/rank_correlation.h"

#include "base/parallel.h"
#include "frame/groups.h"
#include "numeric/distributions.h"
#include "numeric/ranks.h"
#include "numeric/sort.h"

typedef struct {
    Variables x;
    double *ranks;
} Ranking;

static bool rank_column(Context *ctx, void *data, size_t j) {
    const Ranking *ranking = data;
    size_t rows = ranking->x.rows;
    return ranks_within(ctx, one_group(rows), ranking->x.columns[j], ranking->ranks + j * rows, NULL);
}

bool spearman_complete(Context *ctx, Variables x, double *rho) {
    mem_auto double *ranks = mem_new(ctx, double, x.count *x.rows);
    mem_auto const double **columns = ranks ? mem_new(ctx, const double *, x.count) : NULL;
    for (size_t j = 0; columns && j < x.count; j++)
        columns[j] = ranks + j * x.rows;
    return columns &&
           parallel_for(ctx, x.count, 30.0 * (double)(x.count * x.rows), rank_column, &(Ranking){x, ranks}) &&
           comoments_complete(ctx, (Variables){columns, x.count, x.rows}, COMOMENT_CORRELATION, rho);
}

/* Each column is sorted once; a pair then needs only whole numbers. */
typedef struct {
    int32_t *codes; /* each row's place among the distinct values, or -1 */
    size_t distinct;
    Rows *order; /* the rows that have a value, smallest first */
} Coded;

/* The codes of the rows that two columns share, in rising order of the second. */
typedef struct {
    size_t count;
    uint32_t *first, *second;
    uint32_t *first_counts, *second_counts; /* the rows with each code */
    size_t first_distinct, second_distinct;
    uint32_t *sorted; /* room for as many codes again */
} Shared;

typedef struct {
    double value, p;
} Estimate;

typedef struct {
    Variables x;
    Estimate (*estimate)(Shared shared);
    double *values, *counts, *p;
    Coded *coded;
} Pairs;

static bool code_column(Context *ctx, void *data, size_t j) {
    const Pairs *pairs = data;
    Coded *coded = &pairs->coded[j];
    size_t rows = pairs->x.rows;
    coded->codes = mem_new(ctx, int32_t, rows);
    mem_auto double *values =
        coded->codes ? sort_distinct(ctx, pairs->x.columns[j], rows, coded->codes, &coded->distinct) : NULL;
    return values && (coded->order = groups_order(ctx, (Grouping){rows, coded->distinct, coded->codes}));
}

/* Turns the count at each code into twice its rank's distance from the mean rank, and sums their squares. */
static double centre_ranks(uint32_t *counts, size_t distinct, size_t total) {
    double squares = 0;
    int64_t before = 0;
    for (size_t code = 0; code < distinct; code++) {
        int64_t count = counts[code], distance = 2 * before + count - (int64_t)total;
        squares += (double)count * (double)distance * (double)distance;
        counts[code] = (uint32_t)distance;
        before += count;
    }
    return squares;
}

static Estimate spearman(Shared shared) {
    double squares = centre_ranks(shared.first_counts, shared.first_distinct, shared.count) *
                     centre_ranks(shared.second_counts, shared.second_distinct, shared.count);
    double products = 0;
    for (size_t i = 0; i < shared.count; i++)
        products += (double)(int32_t)shared.first_counts[shared.first[i]] *
                    (int32_t)shared.second_counts[shared.second[i]];
    return (Estimate){products / sqrt(squares), NAN};
}

/* Sums over the runs of t tied values. */
typedef struct {
    double pairs;   /* t (t - 1) */
    double triples; /* t (t - 1) (t - 2) */
} Ties;

static Ties ties_of(const uint32_t *counts, size_t distinct) {
    Ties ties = {0};
    for (size_t code = 0; code < distinct; code++) {
        double t = counts[code];
        ties.pairs += t * (t - 1);
        ties.triples += t * (t - 1) * (t - 2);
    }
    return ties;
}

/* How many pairs stand with the larger code first, in O(n log distinct). Two codes are compared at the
 * highest bit in which they differ. Splitting the array stably by each bit in turn keeps those that agree so
 * far side by side, in their first order. `codes` is overwritten, and `spare` is as long. */
static uint64_t count_inversions(uint32_t *codes, uint32_t *spare, size_t count, size_t distinct) {
    uint64_t inversions = 0;
    for (int bit = (int)g_bit_storage(distinct - 1) - 1; bit >= 0; bit--) {
        size_t zeros = 0, ones = 0, ones_in_run = 0;
        uint32_t last_prefix = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t code = codes[i], high = code >> bit, prefix = high >> 1;
            size_t one = high & 1;
            ones_in_run &= -(size_t)(prefix == last_prefix);
            inversions += ones_in_run & (one - 1);
            ones_in_run += one;
            last_prefix = prefix;
            codes[zeros] = spare[ones] = code;
            zeros += 1 - one;
            ones += one;
        }
        memcpy(codes + zeros, spare, ones * sizeof *codes);
    }
    return inversions;
}

/* With the rows sorted by the first column, and its ties by the second, the discordant pairs are the second's
 * inversions (Knight 1966). */
static Estimate kendall(Shared shared) {
    Ties a = ties_of(shared.first_counts, shared.first_distinct),
         b = ties_of(shared.second_counts, shared.second_distinct);
    uint32_t *next = shared.first_counts, *sorted = shared.sorted;
    for (uint32_t code = 0, start = 0; code < shared.first_distinct; code++) {
        start += next[code];
        next[code] = start - next[code];
    }
    for (size_t i = 0; i < shared.count; i++)
        sorted[next[shared.first[i]]++] = shared.second[i];
    uint64_t tied_in_both = 0;
    for (size_t code = 0, start = 0; a.pairs > 0 && code < shared.first_distinct; start = next[code++])
        for (size_t i = start + 1, run = 0; i < next[code]; i++) {
            run = sorted[i] == sorted[i - 1] ? run + 1 : 0;
            tied_in_both += run;
        }
    double n = (double)shared.count, all = n * (n - 1), triples = all * (n - 2);
    double discordant = (double)count_inversions(sorted, shared.first, shared.count, shared.second_distinct);
    double score = (all - a.pairs - b.pairs) / 2 + (double)tied_in_both - 2 * discordant;
    double untied = (all - a.pairs) * (all - b.pairs);
    double variance =
        untied / (2 * all) + (n > 2 ? (triples - a.triples) * (triples - b.triples) / (9 * triples) : 0);
    return (Estimate){2 * score / sqrt(untied), 2 * normal_upper(fabs(score) / sqrt(variance))};
}

/* `room` holds three codes for each value of `b`, and a count for each code of both. */
static Shared share_rows(Coded a, Coded b, uint32_t *room) {
    size_t most = b.order->count;
    uint32_t *counts = memset(room + 3 * most, 0, (a.distinct + b.distinct) * sizeof *room);
    Shared shared = {0,          room,       room + most,    counts, counts + a.distinct,
                     a.distinct, b.distinct, room + 2 * most};
    for (size_t i = 0; i < most; i++) {
        int32_t code = a.codes[b.order->at[i]];
        shared.first[shared.count] = (uint32_t)code;
        shared.second[shared.count] = (uint32_t)b.codes[b.order->at[i]];
        shared.count += code >= 0;
    }
    for (size_t i = 0; i < shared.count; i++) {
        shared.first_counts[shared.first[i]]++;
        shared.second_counts[shared.second[i]]++;
    }
    return shared;
}

static bool estimate_pair(Context *ctx, void *data, size_t at) {
    const Pairs *pairs = data;
    size_t i = at % pairs->x.count, j = at / pairs->x.count, mirror = i * pairs->x.count + j;
    if (i > j)
        return true;
    Coded a = pairs->coded[i], b = pairs->coded[j];
    size_t count = b.order->count;
    Estimate estimate = {b.distinct > 1 ? 1 : NAN, NAN};
    mem_auto uint32_t *scratch = i < j ? mem_new(ctx, uint32_t, 3 * count + a.distinct + b.distinct) : NULL;
    if (scratch) {
        Shared shared = share_rows(a, b, scratch);
        count = shared.count;
        estimate = count > 1 ? pairs->estimate(shared) : (Estimate){NAN, NAN};
    }
    pairs->values[at] = pairs->values[mirror] = CLAMP(estimate.value, -1, 1);
    pairs->counts[at] = pairs->counts[mirror] = (double)count;
    if (pairs->p)
        pairs->p[at] = pairs->p[mirror] = estimate.p;
    return scratch || i == j;
}

static bool estimate_pairs(Context *ctx, Pairs pairs) {
    size_t count = pairs.x.count;
    mem_auto Coded *coded = pairs.coded = mem_new0(ctx, Coded, count);
    double work = 20.0 * (double)(count * pairs.x.rows);
    bool ok = coded && parallel_for(ctx, count, work, code_column, &pairs) &&
              parallel_for(ctx, count * count, work * (double)count / 2, estimate_pair, &pairs);
    for (size_t j = 0; coded && j < count; j++) {
        mem_free(coded[j].codes);
        rows_unref(coded[j].order);
    }
    return ok;
}

bool spearman_pairwise(Context *ctx, Variables x, double *rho, double *counts) {
    return estimate_pairs(ctx, (Pairs){x, spearman, rho, counts});
}

bool kendall_pairwise(Context *ctx, Variables x, double *tau, double *counts, double *p) {
    return estimate_pairs(ctx, (Pairs){x, kendall, tau, counts, p});
}
