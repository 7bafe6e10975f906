#include "stats/ranktest.h"

#include "base/memory.h"
#include "numeric/distributions.h"
#include "numeric/ranks.h"
#include "numeric/search.h"

enum { EXACT_BELOW = 50, MOST_EXACT_PAIRS = (EXACT_BELOW - 1) * (EXACT_BELOW - 1) };

/* The null distribution of V or W, which is symmetric on 0 to `most`. */
typedef struct {
    double most, sd;
    bool exact;
    double at_most[MOST_EXACT_PAIRS / 2 + 1]; /* if exact: up to the middle */
} Null;

/* Holds the 2.5e28 ways to choose 49 ranks from 98. */
typedef unsigned __int128 Ways;

/* The counts of V are the coefficients of the product of (1 + q^i) for i up to m, and those of W of
 * (1 - q^(n + i)) / (1 - q^i). Sums that wrap round on the way come back. */
static void count_ways(Null *null, size_t m, size_t n) {
    Ways ways[G_N_ELEMENTS(null->at_most)], total = 1;
    size_t middle = (size_t)null->most / 2;
    for (size_t k = 0; k <= middle; k++)
        ways[k] = k == 0;
    for (size_t i = 1; i <= m; i++) {
        for (size_t k = middle; k >= n + i; k--)
            ways[k] += n ? -ways[k - n - i] : ways[k - i];
        for (size_t k = i; n && k <= middle; k++)
            ways[k] += ways[k - i];
        total = n ? total * (n + i) / i : 2 * total;
    }
    Ways sum = 0;
    for (size_t k = 0; k <= middle; k++) {
        sum += ways[k];
        null->at_most[k] = (double)sum / (double)total;
    }
}

/* For samples of these sizes; `second` is 0 for signed ranks. `ties` is the sum of t^3 - t. */
static void null_init(Null *null, size_t first, size_t second, double ties, bool may_be_exact) {
    double m = (double)first, n = (double)second, all = m + n;
    null->most = second ? m * n : m * (m + 1) / 2;
    null->sd = sqrt(second ? m * n / 12 * (all + 1 - ties / (all * (all - 1)))
                           : m * (m + 1) * (2 * m + 1) / 24 - ties / 48);
    null->exact = may_be_exact && ties == 0 && first < EXACT_BELOW && second < EXACT_BELOW;
    if (null->exact)
        count_ways(null, first, second);
}

static double null_at_most(const Null *null, double statistic) {
    if (!null->exact)
        return normal_upper((null->most / 2 - statistic - 0.5) / null->sd);
    if (statistic <= null->most / 2)
        return null->at_most[(size_t)statistic];
    return statistic < null->most ? 1 - null->at_most[(size_t)(null->most - statistic - 1)] : 1;
}

static TestOutcome judge(const Null *null, double statistic, Hypothesis hypothesis, bool all_tied) {
    double p =
        hypothesis_p(hypothesis, null_at_most(null, statistic), null_at_most(null, null->most - statistic));
    return (TestOutcome){.statistic = statistic, .p = all_tied ? NAN : p, .exact = null->exact};
}

bool signed_rank_test(Context *ctx, Sample sample, Hypothesis hypothesis, TestOutcome *outcome) {
    mem_auto double *ranks = mem_new(ctx, double, sample.count);
    if (!ranks)
        return false;
    size_t used = 0;
    for (size_t i = 0; i < sample.count; i++)
        if (sample.values[i] != hypothesis.null_value)
            ranks[used++] = fabs(sample.values[i] - hypothesis.null_value);
    double ties, above = 0;
    if (!ranks_within(ctx, one_group(used), ranks, ranks, &ties))
        return false;
    for (size_t i = 0, at = 0; i < sample.count; i++) {
        above += sample.values[i] > hypothesis.null_value ? ranks[at] : 0;
        at += sample.values[i] != hypothesis.null_value;
    }
    Null null;
    null_init(&null, used, 0, ties, used == sample.count);
    *outcome = judge(&null, above, hypothesis, used == 0);
    return true;
}

typedef struct {
    double total, ties, first_sum;
    bool all_tied;
} Ranking;

/* Ranks the samples together, after taking `shift` from the first. */
static bool rank_together(Context *ctx, const Sample *samples, size_t count, double shift, double *mean_ranks,
                          Ranking *ranking) {
    size_t total = 0;
    for (size_t k = 0; k < count; k++)
        total += samples[k].count;
    mem_auto double *ranks = mem_new(ctx, double, total);
    if (!ranks)
        return false;
    *ranking = (Ranking){.total = (double)total, .all_tied = true};
    for (size_t k = 0, at = 0; k < count; k++)
        for (size_t i = 0; i < samples[k].count; i++, at++) {
            ranks[at] = samples[k].values[i] - (k == 0 ? shift : 0);
            ranking->all_tied &= ranks[at] == ranks[0];
        }
    if (!ranks_within(ctx, one_group(total), ranks, ranks, &ranking->ties))
        return false;
    for (size_t k = 0, at = 0; k < count; k++) {
        double sum = 0;
        for (size_t i = 0; i < samples[k].count; i++)
            sum += ranks[at++];
        mean_ranks[k] = sum / (double)samples[k].count;
        ranking->first_sum = k == 0 ? sum : ranking->first_sum;
    }
    return true;
}

bool rank_sum_test(Context *ctx, const Sample samples[2], Hypothesis hypothesis, double *mean_ranks,
                   TestOutcome *outcome) {
    Ranking ranking;
    if (!rank_together(ctx, samples, 2, hypothesis.null_value, mean_ranks, &ranking))
        return false;
    Null null;
    null_init(&null, samples[0].count, samples[1].count, ranking.ties, true);
    double m = (double)samples[0].count;
    *outcome = judge(&null, ranking.first_sum - m * (m + 1) / 2, hypothesis, ranking.all_tied);
    return true;
}

bool kruskal_wallis_test(Context *ctx, const Sample *samples, size_t count, double *mean_ranks,
                         TestOutcome *outcome) {
    Ranking ranking;
    if (!rank_together(ctx, samples, count, 0, mean_ranks, &ranking))
        return false;
    double n = ranking.total, between = 0, df = (double)count - 1;
    for (size_t k = 0; k < count; k++)
        between += (double)samples[k].count * pow(mean_ranks[k] - (n + 1) / 2, 2);
    double statistic = ranking.all_tied ? NAN : 12 * between * (n - 1) / ((n * n - 1) * n - ranking.ties);
    *outcome = (TestOutcome){.statistic = statistic, .df = df, .p = chisq_upper(statistic, df)};
    return true;
}

/* The sums a[i] + b[j] of two rising arrays, which are never stored; with `triangle`, those for i <= j. */
typedef struct {
    const double *a, *b;
    size_t a_count, b_count;
    bool triangle;
    double wanted;
} Sums;

static bool has_wanted_sums(const void *data, double limit) {
    const Sums *sums = data;
    size_t within = 0;
    for (size_t i = 0, j = sums->b_count; i < sums->a_count; i++) {
        while (j > 0 && sums->a[i] + sums->b[j - 1] > limit)
            j--;
        within += sums->triangle ? j - MIN(i, j) : j;
    }
    return (double)within >= sums->wanted;
}

/* `rank` counts from 1; before the first and after the last sum lie the infinities. */
static double sum_at_rank(Sums sums, double rank) {
    sums.wanted = rank;
    return least_passing(-INFINITY, has_wanted_sums, &sums);
}

/* The least statistic whose lower tail is at least `tail`. */
static double null_quantile(const Null *null, double tail) {
    if (!null->exact)
        return fmax(ceil(null->most / 2 - 0.5 + null->sd * normal_quantile(tail)), 0);
    double statistic = 0;
    while (statistic < null->most && null_at_most(null, statistic) < tail * (1 - 1e-12))
        statistic++;
    return statistic;
}

bool rank_estimate(Context *ctx, const Sample *samples, size_t count, Hypothesis hypothesis,
                   TestOutcome *outcome) {
    size_t m = samples[0].count, n = samples[count - 1].count;
    mem_auto double *first = sorted_copy(ctx, samples[0].values, m);
    mem_auto double *negated = first ? mem_new(ctx, double, n) : NULL;
    for (size_t j = 0; negated && j < n; j++)
        negated[j] = count == 2 ? -samples[1].values[j] : (first[j] /= 2);
    mem_auto double *second = negated ? sorted_copy(ctx, negated, n) : NULL;
    if (!second)
        return false;
    Null null;
    double ties = ties_in_sorted(first, m) + (count == 2 ? ties_in_sorted(second, n) : 0);
    null_init(&null, m, count == 2 ? n : 0, ties, outcome->exact);
    Sums sums = {first, second, m, n, .triangle = count == 1};
    double middle = (null.most + 1) / 2, end = null_quantile(&null, hypothesis_tail(hypothesis));
    outcome->estimate = sum_at_rank(sums, floor(middle));
    if (middle != floor(middle))
        outcome->estimate = outcome->estimate / 2 + sum_at_rank(sums, ceil(middle)) / 2;
    outcome_set_interval(outcome, hypothesis, sum_at_rank(sums, end), sum_at_rank(sums, null.most + 1 - end));
    return context_continue(ctx);
}
