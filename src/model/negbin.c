#include "model/negbin.h"

#include "numeric/distributions.h"
#include "numeric/grouped.h"
#include "numeric/sort.h"

enum { MOST_ROUNDS = 100, MOST_STEPS = 100 };

/* Beyond this the fit is the Poisson's to within rounding. */
static const double LARGEST_THETA = 1e9;

typedef struct {
    double score, curvature;
} Derivatives;

typedef struct {
    const GlmProblem *problem;
    double *means;
    size_t distinct; /* the gamma functions are taken once for each distinct count */
    const double *counts;
    double *count_weights;
    double theta;
    Stripes stripes;
    Derivatives parts[MOST_STRIPES];
} Shape;

static bool tally_counts(Context *ctx, Arena *arena, Shape *shape) {
    const Response *response = shape->problem->response;
    size_t rows = shape->stripes.rows;
    mem_auto int32_t *codes = mem_new(ctx, int32_t, rows);
    shape->counts =
        codes ? arena_own(arena, sort_distinct(ctx, response->y, rows, codes, &shape->distinct), mem_free)
              : NULL;
    shape->count_weights = shape->counts ? arena_array(ctx, arena, double, shape->distinct) : NULL;
    for (size_t row = 0; shape->count_weights && row < rows; row++)
        shape->count_weights[codes[row]] += response_weight(response, row);
    return shape->count_weights;
}

static void invert_range(void *data, Range range) {
    const Shape *shape = data;
    const GlmProblem *problem = shape->problem;
    for (size_t row = range.start; row < range.end; row++)
        shape->means[row] =
            problem->link->invert(shape->means[row] + (problem->offset ? problem->offset[row] : 0)).mean;
}

static bool differentiate_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    Shape *shape = data;
    const Response *response = shape->problem->response;
    Range range = stripe_range(shape->stripes, stripe);
    double theta = shape->theta;
    Derivatives sum = {0, 0};
    for (size_t row = range.start; row < range.end; row++) {
        double mean = shape->means[row], share = 1 / (mean + theta), gap = (mean - response->y[row]) * share;
        double shrinkage = theta < 100 ? log(theta * share) : -log1p(mean / theta);
        sum.score += response_weight(response, row) * (shrinkage + gap);
        sum.curvature += response_weight(response, row) * (mean / theta - gap) * share;
    }
    shape->parts[stripe] = sum;
    return true;
}

/* ψ(theta + count) - ψ(theta), and its derivative. The sum keeps the digits that the difference would lose.
 */
static Derivatives digamma_rise(double theta, double count) {
    if (count > 200)
        return (Derivatives){digamma_of(theta + count) - digamma_of(theta),
                             trigamma_of(theta + count) - trigamma_of(theta)};
    Derivatives rise = {0, 0};
    for (int k = 0; k < (int)nearbyint(count); k++) {
        rise.score += 1 / (theta + k);
        rise.curvature -= 1 / ((theta + k) * (theta + k));
    }
    return rise;
}

static bool differentiate(Context *ctx, Shape *shape, Derivatives *out) {
    if (!parallel_for(ctx, shape->stripes.count, 8.0 * (double)shape->stripes.rows, differentiate_stripe,
                      shape))
        return false;
    *out = (Derivatives){0, 0};
    for (size_t i = 0; i < shape->stripes.count + shape->distinct; i++) {
        bool stripe = i < shape->stripes.count;
        Derivatives part =
            stripe ? shape->parts[i] : digamma_rise(shape->theta, shape->counts[i - shape->stripes.count]);
        double weight = stripe ? 1 : shape->count_weights[i - shape->stripes.count];
        out->score += weight * part.score;
        out->curvature += weight * part.curvature;
    }
    return true;
}

/* The moment estimate: infinite where the likelihood only rises with theta. */
static double starting_theta(const Shape *shape) {
    const Response *response = shape->problem->response;
    double squares = 0, excess = 0;
    for (size_t row = 0; row < shape->stripes.rows; row++) {
        double mean = shape->means[row], y = response->y[row];
        squares += response_weight(response, row) * mean * mean;
        excess += response_weight(response, row) * ((y - mean) * (y - mean) - y);
    }
    return excess > 0 ? CLAMP(squares / excess, 1e-3, 1e5) : INFINITY;
}

/* Newton's method on log theta, at fixed means. `*moved` is how far it went, in standard errors. */
static bool maximise_theta(Context *ctx, Shape *shape, double *moved) {
    *moved = 0;
    double longest = 1, last = 0;
    for (int steps = 0; steps < MOST_STEPS && shape->theta < LARGEST_THETA; steps++) {
        Derivatives at;
        if (!differentiate(ctx, shape, &at))
            return false;
        double score = shape->theta * at.score;
        double information = -shape->theta * shape->theta * at.curvature - score;
        longest /= score * last < 0 && fabs(last) == longest ? 2 : 1;
        last = information > 0 ? CLAMP(score / information, -longest, longest) : copysign(longest, score);
        shape->theta *= exp(last);
        *moved += fabs(last) * sqrt(MAX(information, 1e-12));
        if (fabs(last) < 1e-5)
            break;
    }
    return true;
}

bool negbin_alternate(Context *ctx, Irls *irls, bool (*fit)(Context *ctx, void *data), void *data) {
    GlmProblem *problem = &irls->problem;
    size_t rows = problem->matrix->rows;
    g_autoptr(Arena) arena = arena_new();
    Shape shape = {.problem = problem,
                   .means = arena_array(ctx, arena, double, rows),
                   .theta = INFINITY,
                   .stripes = stripes_of(rows, 16)};
    if (!shape.means || !tally_counts(ctx, arena, &shape))
        return false;
    size_t iterations = 0;
    bool settled = false;
    for (int round = 0; round <= MOST_ROUNDS; round++) {
        problem->theta = shape.theta;
        irls->deviance_only = !settled;
        if (!fit(ctx, data))
            return false;
        irls->iterations = iterations += irls->iterations;
        if (settled || !isfinite(irls->deviance))
            return true;
        if (!tall_apply(ctx, problem->matrix, irls->coefficients, shape.means) ||
            !parallel_rows(ctx, rows, 6, invert_range, &shape))
            return false;
        double moved = 0;
        if (round == 0)
            shape.theta = starting_theta(&shape);
        if (!maximise_theta(ctx, &shape, &moved))
            return false;
        shape.theta = shape.theta < LARGEST_THETA ? shape.theta : INFINITY;
        settled = isinf(shape.theta) || (round > 0 && moved < 1e-6);
    }
    irls->converged = false;
    return true;
}

static bool run_irls(Context *ctx, void *irls) {
    return irls_run(ctx, irls);
}

bool negbin_run(Context *ctx, Irls *irls) {
    return negbin_alternate(ctx, irls, run_irls, irls);
}

bool negbin_saturated(Context *ctx, const GlmProblem *problem, double *loglik) {
    g_autoptr(Arena) arena = arena_new();
    Shape shape = {.problem = problem, .stripes = stripes_of(problem->matrix->rows, 1)};
    if (!tally_counts(ctx, arena, &shape))
        return false;
    *loglik = 0;
    for (size_t i = 0; i < shape.distinct; i++)
        if (shape.counts[i] > 0)
            *loglik += problem->family->log_density(&(Observation){
                shape.counts[i], shape.count_weights[i], 1, mean_of(shape.counts[i]), problem->theta, 1});
    return true;
}
