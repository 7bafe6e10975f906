/* The tests of a table of counts, as a result. */
#pragma once

#include "base/random.h"
#include "stats/counts/counts.h"

typedef struct {
    bool exact;
    size_t simulations;
    Random *random;
    double level;
    bool stacked; /* it will be one of a stack by group, which prints only named tables */
} CountTestOptions;

/* Adds the table `tests` and its printed form, the common odds ratio, and any warning. */
bool counts_test(Context *ctx, const Counts *counts, CountTestOptions options, Result *result);
