#include "stats/kstest.h"

#include "base/memory.h"
#include "numeric/distributions.h"
#include "numeric/ranks.h"

enum { ONE_EXACT_BELOW = 100, TWO_EXACT_BELOW = 10000 };

/* Kolmogorov's limit, by whichever of its two series converges faster. */
static double limit_upper(double x) {
    double sum = 0;
    for (int k = 1; k <= 6 && x > 0; k++)
        sum += x < 1 ? sqrt(2 * G_PI) / x * exp(-pow((2 * k - 1) * G_PI / x, 2) / 8)
                     : (k % 2 ? 2 : -2) * exp(-2 * pow(k * x, 2));
    return x < 1 ? 1 - sum : sum;
}

/* The chance of so wide a gap on one given side (Birnbaum and Tingey 1951). */
static double one_side_upper(double gap, int n) {
    double sum = 0;
    for (int j = 0; j < n && gap + (double)j / n < 1; j++) {
        double reach = gap + (double)j / n;
        sum += distribution_density((Distribution){DISTRIBUTION_BINOMIAL, n, reach}, j) / reach;
    }
    return gap * sum;
}

/* The chance of a narrower gap, from Durbin's matrix as Marsaglia, Tsang and Wang (2003) set it out. Only the
 * middle element of its n-th power is needed, so it is applied to a vector. */
static double exact_lower(double gap, int n) {
    enum { MOST = 2 * ONE_EXACT_BELOW };
    int k = (int)(n * gap) + 1, size = 2 * k - 1;
    double h = k - n * gap;
    double weight[MOST] = {1}, edge[MOST] = {0}, now[MOST] = {0}, next[MOST];
    for (int i = 1; i <= size; i++) {
        weight[i] = weight[i - 1] / i;
        edge[i] = (1 - pow(h, i)) * weight[i];
    }
    double corner = (1 - 2 * pow(h, size) + pow(fmax(2 * h - 1, 0), size)) * weight[size];
    now[k - 1] = 1;
    for (int step = 1; step <= n; step++) {
        for (int i = 0; i < size; i++) {
            bool last = i == size - 1;
            next[i] = (last ? corner : edge[i + 1]) * now[0];
            for (int j = 1; j <= i + 1 && j < size; j++)
                next[i] += (last ? edge : weight)[i - j + 1] * now[j];
        }
        for (int i = 0; i < size; i++)
            now[i] = next[i] * step / n;
    }
    return now[k - 1];
}

/* A small p is twice the one-sided chance, to within its fourth power; one minus the rest would lose its
 * digits. */
static double exact_upper(double gap, int n) {
    double doubled = 2 * one_side_upper(gap, n);
    return doubled < 1e-4 ? doubled : fmin(1 - exact_lower(gap, n), 1);
}

bool ks_test_one(Context *ctx, Sample sample, const double *chances, TestOutcome *outcome) {
    bool small = sample.count < ONE_EXACT_BELOW;
    mem_auto double *rising = sorted_copy(ctx, chances, sample.count);
    mem_auto double *values = rising && small ? sorted_copy(ctx, sample.values, sample.count) : NULL;
    if (!rising || (small && !values))
        return false;
    double n = (double)sample.count, gap = 0;
    for (size_t i = 0; i < sample.count; i++)
        gap = MAX(gap, MAX(rising[i] - (double)i / n, (double)(i + 1) / n - rising[i]));
    bool exact = small && ties_in_sorted(values, sample.count) == 0;
    *outcome = (TestOutcome){
        .statistic = gap, .exact = exact, .p = exact ? exact_upper(gap, (int)n) : limit_upper(gap * sqrt(n))};
    return true;
}

/* The gap after i of m values and j of n, in units of 1 / (m n). */
static int64_t gap_at(size_t i, size_t j, size_t m, size_t n) {
    return ABS((int64_t)(i * n) - (int64_t)(j * m));
}

/* Walks the lattice of all orders of the two samples, and adds up the chance of first reaching `gap`. A gap
 * counts only where `run_ends`, between two distinct values (Schroer and Trenkler 1995). */
static double exact_two_upper(int64_t gap, size_t m, size_t n, const bool *run_ends, double *chances) {
    double reached = 0;
    chances[0] = 1;
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            if (run_ends[i + j] && gap_at(i, j, m, n) >= gap) {
                reached += chances[j];
                chances[j] = 0;
            }
            double share = chances[j] / (double)MAX(m + n - i - j, 1);
            chances[j + 1] += share * (double)(n - j);
            chances[j] = share * (double)(m - i);
        }
    return fmin(reached, 1);
}

bool ks_test_two(Context *ctx, Sample first, Sample second, TestOutcome *outcome) {
    size_t m = first.count, n = second.count;
    mem_auto double *a = sorted_copy(ctx, first.values, m);
    mem_auto double *b = a ? sorted_copy(ctx, second.values, n) : NULL;
    mem_auto bool *run_ends = b ? mem_new0(ctx, bool, m + n + 1) : NULL;
    if (!run_ends)
        return false;
    int64_t widest = 0;
    for (size_t i = 0, j = 0; i + j < m + n;) {
        double value = j == n || (i < m && a[i] < b[j]) ? a[i] : b[j];
        while (i < m && a[i] == value)
            i++;
        while (j < n && b[j] == value)
            j++;
        run_ends[i + j] = true;
        widest = MAX(widest, gap_at(i, j, m, n));
    }
    double pairs = (double)(m * n), gap = (double)widest / pairs;
    *outcome = (TestOutcome){.statistic = gap,
                             .p = limit_upper(gap * sqrt(pairs / (double)(m + n))),
                             .exact = pairs < TWO_EXACT_BELOW};
    mem_auto double *chances = outcome->exact ? mem_new0(ctx, double, n + 2) : NULL;
    if (chances)
        outcome->p = exact_two_upper(widest, m, n, run_ends, chances);
    return chances || !outcome->exact;
}
