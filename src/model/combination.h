/* Linear combinations of a model's coefficients: their estimates, intervals and Wald tests. All of it comes
 * from the root of the fit's own covariance and from its df, so robust errors carry through. */
#pragma once

#include "model/span.h"

/* What the fit says of one combination. Each part is linear in the weights, so a weighted sum of these is
 * what it says of that sum. */
typedef struct {
    double value;
    double blind;     /* not 0 if it depends on an aliased coefficient */
    double unbounded; /* not 0 if it depends on one whose standard error is infinite */
    double *root;     /* the weights times the model's root: its length is the standard error */
} Combination;

typedef struct {
    Context *ctx;
    Arena *arena;
    const Model *model;
} Combiner;

/* One for each row of `weights`, which is by rows, with a column for each coefficient. Aliased ones count as
 * 0; it is for the caller to set `blind`. */
Combination *combinations_of(const Combiner *combiner, const double *weights, size_t count);
Combination *combinations_zeroed(const Combiner *combiner, size_t count);

void combination_add(const Model *model, Combination *sum, double times, const Combination *part);
/* out = a - b */
void combination_subtract(const Model *model, const Combination *a, const Combination *b, Combination *out);

static inline bool combination_estimable(const Combination *combination) {
    return fabs(combination->blind) <= BLIND_BEYOND;
}

/* Whether it is only the rounding error left by a difference of combinations like `part`. */
bool combination_cancels(const Model *model, const Combination *difference, const Combination *part);

/* All missing where it is not estimable. */
typedef struct {
    double value, se, statistic, df, p, lower, upper;
} Estimate;

/* With a `level` of 0 there is no interval, which saves a quantile. */
Estimate combination_estimate(const Model *model, const Combination *combination, double level);
Estimate coefficient_estimate(const Model *model, size_t coefficient, double level);

typedef struct {
    double statistic; /* F, or χ² where the scale is fixed */
    double df, df2, p;
    bool contradictory; /* one follows from the others, but with another value */
} JointTest;

/* Tests that all are zero, passing over any that is not estimable or follows from the others. Overwrites
 * them. */
bool combinations_test(const Combiner *combiner, Combination *combinations, size_t count, JointTest *test);

/* The same for all but the first `given`, which are taken to be zero. */
bool combinations_test_given(const Combiner *combiner, Combination *combinations, size_t given, size_t count,
                             JointTest *test);
