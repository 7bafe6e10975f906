/* What the simple tests take and give. */
#pragma once

#include "base/context.h"

#include <math.h>

/* None of its values is missing. */
typedef struct {
    const char *name;
    const double *values;
    size_t count;
} Sample;

typedef enum { ALTERNATIVE_TWO_SIDED, ALTERNATIVE_LESS, ALTERNATIVE_GREATER } Alternative;

typedef struct {
    double null_value;
    Alternative alternative;
    double level; /* of the interval */
} Hypothesis;

/* A test fills in the parts that it has. */
typedef struct {
    double statistic, df, p;
    double estimate, se, lower, upper;
    bool exact; /* p comes from the statistic's own distribution, not a large-sample one */
} TestOutcome;

/* From the chances of a statistic at most, and at least, as large as the one seen. */
static inline double hypothesis_p(Hypothesis hypothesis, double at_most, double at_least) {
    return hypothesis.alternative == ALTERNATIVE_LESS      ? at_most
           : hypothesis.alternative == ALTERNATIVE_GREATER ? at_least
                                                           : fmin(2 * fmin(at_most, at_least), 1);
}

/* The chance that the interval leaves beyond a closed end. */
static inline double hypothesis_tail(Hypothesis hypothesis) {
    return (1 - hypothesis.level) / (hypothesis.alternative == ALTERNATIVE_TWO_SIDED ? 2 : 1);
}

/* A one-sided interval keeps just one of these ends. */
static inline void outcome_set_interval(TestOutcome *outcome, Hypothesis hypothesis, double lower,
                                        double upper) {
    outcome->lower = hypothesis.alternative == ALTERNATIVE_LESS ? -INFINITY : lower;
    outcome->upper = hypothesis.alternative == ALTERNATIVE_GREATER ? INFINITY : upper;
}
