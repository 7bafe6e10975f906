#include "model/gee/ar1.h"

enum { MOST_STEPS = 100 };

/* After a Newton step this short, only rounding error is left. */
static const double LAST_STEP = 1e-8;

/* Sums of v[j] v[k] base^(lag - 1), times 1, the lag and its square. */
typedef struct {
    double plain, by_lag, by_square;
} LagSums;

/* The sums over the earlier rows of a cluster are carried forward in time, so no pair is visited. NULL values
 * are ones. */
static LagSums sum_over_pairs(const Clusters *clusters, const double *values, double base) {
    LagSums total = {0};
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        LagSums earlier = {0};
        for (size_t i = clusters->starts[cluster] + 1; i < clusters->starts[cluster + 1]; i++) {
            int32_t steps = clusters->times[i] - clusters->times[i - 1];
            double gap = steps, decay = ar1_power(base, steps - 1), value = values ? values[i] : 1;
            LagSums last = {base * earlier.plain + (values ? values[i - 1] : 1), base * earlier.by_lag,
                            base * earlier.by_square};
            earlier = (LagSums){decay * last.plain, decay * (last.by_lag + gap * last.plain),
                                decay * (last.by_square + gap * (2 * last.by_lag + gap * last.plain))};
            total.plain += value * earlier.plain;
            total.by_lag += value * earlier.by_lag;
            total.by_square += value * earlier.by_square;
        }
    }
    return total;
}

typedef struct {
    const Working *working;
    const double *weighted, *weights;
} Pairs;

/* Half the sum of squares, less a constant; and the step that should lower it. */
typedef struct {
    double alpha, loss, step;
} Trial;

/* Newton's step where the loss curves upward, and otherwise Gauss and Newton's. */
static Trial try_alpha(const Pairs *pairs, double alpha) {
    const Working *working = pairs->working;
    LagSums seen = sum_over_pairs(working->clusters, pairs->weighted, alpha),
            fitted = sum_over_pairs(working->clusters, pairs->weights, alpha * alpha);
    double slope = alpha * fitted.by_lag - seen.by_lag / working->scale;
    double curvature =
        2 * fitted.by_square - fitted.by_lag - (seen.by_square - seen.by_lag) / (alpha * working->scale);
    if (fabs(alpha) < 1e-6 || !(curvature > fitted.by_square / 10))
        curvature = fitted.by_square;
    return (Trial){alpha, alpha * (alpha * fitted.plain / 2 - seen.plain / working->scale),
                   -slope / curvature};
}

static bool descend(Context *ctx, const Pairs *pairs, Trial *best) {
    for (int steps = 0; steps < MOST_STEPS && fabs(best->step) > LAST_STEP; steps++) {
        if (!context_continue(ctx))
            return false;
        best->step = CLAMP(best->step, -1, 1);
        Trial next = try_alpha(pairs, best->alpha + best->step);
        if (next.loss <= best->loss + 1e-11 * fabs(best->loss))
            *best = next;
        else
            best->step /= 2;
    }
    return true;
}

/* Where times are irregular, most lags are long. The loss is then flat about 0, and least near 1. */
static Trial best_half_life(const Pairs *pairs) {
    Trial best = try_alpha(pairs, 0.5);
    for (size_t lag = 4; lag < pairs->working->clusters->time_count; lag *= 4) {
        Trial next = try_alpha(pairs, pow(0.5, 1 / (double)lag));
        best = next.loss < best.loss ? next : best;
    }
    return best;
}

bool ar1_estimate(Context *ctx, Working *working, const double *weighted, const double *weights) {
    Pairs pairs = {working, weighted, weights};
    Trial best = try_alpha(&pairs, working->alpha);
    if (!descend(ctx, &pairs, &best))
        return false;
    Trial rival = working->alpha == 0 ? best_half_life(&pairs) : best;
    if (rival.loss < best.loss || isnan(best.step)) {
        best = rival;
        if (!descend(ctx, &pairs, &best))
            return false;
    }
    working->alpha = best.alpha + (fabs(best.step) <= LAST_STEP ? best.step : 0);
    return true;
}
