#include "stats/ttest.h"

#include "numeric/distributions.h"
#include "numeric/grouped.h"

#include <float.h>

bool moments_of(Context *ctx, Sample sample, Moments *moments) {
    Grouping all = one_group(sample.count);
    return grouped_means(ctx, all, sample.values, &moments->mean, &moments->n) &&
           grouped_sds(ctx, all, sample.values, &moments->mean, &moments->sd);
}

/* Completes an outcome that has its estimate, se and df. `size` is that of the largest mean. */
static bool finish(TestOutcome *outcome, Hypothesis hypothesis, double size) {
    if (!(outcome->se > 10 * DBL_EPSILON * size))
        return false;
    double t = outcome->statistic = (outcome->estimate - hypothesis.null_value) / outcome->se;
    double beyond = t_upper(fabs(t), outcome->df);
    outcome->p = hypothesis_p(hypothesis, t < 0 ? beyond : 1 - beyond, t < 0 ? 1 - beyond : beyond);
    double margin = -t_quantile(hypothesis_tail(hypothesis), outcome->df) * outcome->se;
    outcome_set_interval(outcome, hypothesis, outcome->estimate - margin, outcome->estimate + margin);
    return true;
}

bool t_test_one(Moments sample, Hypothesis hypothesis, TestOutcome *outcome) {
    *outcome = (TestOutcome){.estimate = sample.mean, .se = sample.sd / sqrt(sample.n), .df = sample.n - 1};
    return finish(outcome, hypothesis, fabs(sample.mean));
}

static double share_of_pooled(Moments sample, double df) {
    return sample.n > 1 ? sample.sd * sqrt((sample.n - 1) / df) : 0;
}

/* Spreads are combined by hypot, since their squares may overflow. */
double pooled_sd(Moments first, Moments second) {
    double df = first.n + second.n - 2;
    return hypot(share_of_pooled(first, df), share_of_pooled(second, df));
}

bool t_test_two(Moments first, Moments second, bool equal, Hypothesis hypothesis, TestOutcome *outcome) {
    *outcome = (TestOutcome){.estimate = first.mean - second.mean};
    if (equal) {
        outcome->se = pooled_sd(first, second) * sqrt(1 / first.n + 1 / second.n);
        outcome->df = first.n + second.n - 2;
    } else {
        double a = first.sd / sqrt(first.n), b = second.sd / sqrt(second.n);
        outcome->se = hypot(a, b);
        outcome->df =
            1 / (pow(a / outcome->se, 4) / (first.n - 1) + pow(b / outcome->se, 4) / (second.n - 1));
    }
    return finish(outcome, hypothesis, fmax(fabs(first.mean), fabs(second.mean)));
}
