#include "numeric/ranks.h"

#include "base/checkpoint.h"
#include "base/memory.h"
#include "numeric/sort.h"

#include <math.h>

static double *sorted_with_order(Context *ctx, const double *values, size_t count, uint32_t *order) {
    mem_auto double *sorted =
        order && sort_order(ctx, values, count, order) ? mem_new(ctx, double, count) : NULL;
    for (size_t i = 0; sorted && i < count; i++) {
        if (!checkpoint(ctx, i, count))
            return NULL;
        sorted[i] = values[order[i]];
    }
    return g_steal_pointer(&sorted);
}

double *sorted_copy(Context *ctx, const double *values, size_t count) {
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, count);
    return sorted_with_order(ctx, values, count, order);
}

static size_t end_of_run(const double *sorted, size_t start, size_t count) {
    size_t end = start + 1;
    while (end < count && sorted[end] == sorted[start])
        end++;
    return end;
}

double ties_in_sorted(const double *sorted, size_t count) {
    double ties = 0;
    for (size_t start = 0, end; start < count; start = end) {
        end = end_of_run(sorted, start, count);
        double run = (double)(end - start);
        ties += (run * run - 1) * run;
    }
    return ties;
}

/* Ranks rows of equal value. Each gets the mean of its group's count before and after them, plus a half. */
static void rank_run(const int32_t *groups, const uint32_t *rows, size_t count, double *seen, double *ranks) {
    for (size_t i = 0; i < count; i++)
        ranks[rows[i]] = groups[rows[i]] < 0 ? NAN : seen[groups[rows[i]]];
    for (size_t i = 0; i < count; i++)
        if (groups[rows[i]] >= 0)
            seen[groups[rows[i]]]++;
    for (size_t i = 0; i < count; i++)
        if (groups[rows[i]] >= 0)
            ranks[rows[i]] = (ranks[rows[i]] + seen[groups[rows[i]]] + 1) / 2;
}

bool ranks_within(Context *ctx, Grouping by, const double *values, double *ranks, double *ties) {
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, by.rows);
    mem_auto double *sorted = sorted_with_order(ctx, values, by.rows, order);
    mem_auto double *seen = sorted ? mem_new0(ctx, double, by.count) : NULL;
    if (!seen)
        return false;
    for (size_t start = 0, end; start < by.rows; start = end) {
        if (!checkpoint(ctx, start, by.rows))
            return false;
        end = end_of_run(sorted, start, by.rows);
        if (isnan(sorted[start]))
            ranks[order[start]] = NAN;
        else if (by.ids)
            rank_run(by.ids, order + start, end - start, seen, ranks);
        else
            for (size_t i = start; i < end; i++)
                ranks[order[i]] = (double)(start + end + 1) / 2;
    }
    if (ties)
        *ties = ties_in_sorted(sorted, by.rows);
    return true;
}
