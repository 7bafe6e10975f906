#include "numeric/permute.h"

#include "base/memory.h"

#include <math.h>

typedef struct {
    Permutations permutations;
    PermutationTest test;
    const double *observed;
    const uint32_t *members, *starts; /* the rows of each stratum */
    atomic_size_t *reached;
} Trial;

/* Fisher and Yates's shuffle, inside out, within each stratum. */
static void draw_order(const Trial *trial, size_t index, uint32_t *order) {
    Random random = random_stream(trial->permutations.key, index);
    for (size_t stratum = 0; stratum < trial->permutations.strata.count; stratum++) {
        const uint32_t *rows = trial->members + trial->starts[stratum];
        uint32_t size = trial->starts[stratum + 1] - trial->starts[stratum];
        for (uint32_t i = 0; i < size; i++) {
            uint32_t place = rows[random_below(&random, i + 1)];
            order[rows[i]] = rows[i];
            order[rows[i]] = order[place];
            order[place] = rows[i];
        }
    }
}

static bool reaches(double statistic, double observed) {
    return statistic >= observed || statistic >= observed - (1e-8 * fabs(observed) + 1e-12);
}

static bool run_batch(Context *ctx, void *data, size_t batch) {
    const Trial *trial = data;
    PermutationTest test = trial->test;
    size_t rows = trial->permutations.strata.rows, first = batch * test.batch;
    size_t count = MIN(test.batch, trial->permutations.count - first);
    mem_auto uint32_t *orders = mem_new(ctx, uint32_t, count * rows);
    mem_auto double *statistics = mem_new(ctx, double, count *test.width);
    if (!orders || !statistics)
        return false;
    for (size_t k = 0; k < count; k++)
        draw_order(trial, first + k, orders + k * rows);
    if (!test.compute(ctx, test.data, orders, count, statistics))
        return false;
    for (size_t s = 0; s < test.width; s++) {
        size_t reached = 0;
        for (size_t k = 0; k < count; k++)
            reached += reaches(statistics[k * test.width + s], trial->observed[s]);
        trial->reached[s] += reached;
    }
    return true;
}

bool permutation_observe(Context *ctx, PermutationTest test, size_t rows, double *observed) {
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, rows);
    for (size_t row = 0; order && row < rows; row++)
        order[row] = (uint32_t)row;
    return order && test.compute(ctx, test.data, order, 1, observed);
}

bool permutation_p(Context *ctx, Permutations permutations, PermutationTest test, const double *observed,
                   double *p) {
    size_t count = permutations.count;
    mem_auto uint32_t *members = mem_new(ctx, uint32_t, permutations.strata.rows);
    mem_auto uint32_t *starts = members ? partition_rows(ctx, permutations.strata, members) : NULL;
    mem_auto atomic_size_t *reached = mem_new0(ctx, atomic_size_t, test.width);
    Trial trial = {permutations, test, observed, members, starts, reached};
    double work = (test.work + 3 * (double)permutations.strata.rows) * (double)count;
    if (!starts || !reached ||
        !parallel_for(ctx, (count + test.batch - 1) / test.batch, work, run_batch, &trial))
        return false;
    for (size_t s = 0; s < test.width; s++)
        p[s] = count == 0 || isnan(observed[s]) ? NAN : (1 + (double)reached[s]) / (1 + (double)count);
    return true;
}
