#include "model/distance/simulate.h"

#include "model/distance/jacobian.h"
#include "model/distance/starts.h"
#include "numeric/draws.h"

/* A draw's statistic has only to be ranked against the observed one. */
static const double TOLERANCE = 1e-4;
enum { MOST_STEPS = 60, USUAL_STEPS = 10 };

/* What one thread fits its draws with. */
typedef struct {
    Arena *arena;
    Likelihood likelihood; /* with the response that was drawn */
    double *y;
    Climber *smaller, *larger, *largest;
} Worker;

typedef struct {
    const Likelihood *likelihood;
    SimulatedTest test;
    const DistanceEstimate *truth;
    double *means;
    double dispersion;
    double observed; /* the fall in deviance, over what it is scaled by */
    Worker *workers;
    atomic_size_t as_large;
} Simulation;

static void draw_responses(const Simulation *simulation, Worker *worker, size_t number) {
    Likelihood *likelihood = &worker->likelihood;
    Random random = random_stream(simulation->test.random_key, number);
    size_t df_within = likelihood->cases;
    for (size_t row = 0; row < likelihood->rows; row++) {
        double weight = response_weight(&likelihood->response, row);
        Observation truth = {.weight = weight,
                             .fitted = mean_of(simulation->means[row]),
                             simulation->truth->theta,
                             simulation->dispersion};
        worker->y[row] = weight > 0 ? likelihood->family->draw(&random, &truth) : 0;
        df_within -= weight > 0;
    }
    if (!likelihood->family->fixed_scale && df_within > 0)
        likelihood->within =
            simulation->dispersion * draw_one(&random, (Distribution){DISTRIBUTION_CHISQ, (double)df_within});
}

static bool equip(Context *ctx, const Simulation *simulation, Worker *worker) {
    const SimulatedTest *test = &simulation->test;
    Likelihood *likelihood = &worker->likelihood;
    *likelihood = *simulation->likelihood;
    likelihood->response.y = worker->y = arena_array(ctx, worker->arena, double, likelihood->rows);
    worker->smaller = climber_new(ctx, worker->arena, likelihood, test->smaller);
    worker->largest = worker->larger = climber_new(ctx, worker->arena, likelihood, test->larger);
    if (test->largest->size > test->larger->size &&
        (!likelihood->family->fixed_scale || likelihood->family->has_theta))
        worker->largest = climber_new(ctx, worker->arena, likelihood, test->largest);
    return worker->y && worker->smaller && worker->larger && worker->largest;
}

static Goal until(double enough) {
    return (Goal){TOLERANCE, MOST_STEPS, enough};
}

static bool grow(Context *ctx, const Climber *from, Climber *to) {
    return start_by_growing(ctx, from->likelihood, from->estimate, from->weights, from->scores, to->estimate);
}

/* As for the observed data, theta is that of the largest model, and is then held. */
static bool take_theta(Context *ctx, Worker *worker) {
    if (!climber_run(ctx, worker->smaller, until(-INFINITY)) ||
        !grow(ctx, worker->smaller, worker->largest) ||
        !climber_run_with_theta(ctx, worker->largest, until(-INFINITY)))
        return false;
    worker->smaller->estimate->theta = worker->largest->estimate->theta;
    return true;
}

/* Each climb stops as soon as the answer is sure. The fall in deviance is no more than the smaller model's
 * own, and what scales it is no less than the squares within the pools. */
static bool judge_draw(Context *ctx, const Simulation *simulation, Worker *worker, bool *as_large) {
    const DistanceEstimate *smaller = worker->smaller->estimate, *larger = worker->larger->estimate;
    bool fixed = worker->likelihood.family->fixed_scale;
    double needed = simulation->observed * (fixed ? 1 : worker->likelihood.within);
    if (!climber_run(ctx, worker->smaller, until(needed)))
        return false;
    *as_large = smaller->deviance >= needed;
    if (!*as_large || isinf(smaller->deviance))
        return true;
    if (!grow(ctx, worker->smaller, worker->larger) ||
        !climber_run(ctx, worker->larger, until(fixed ? smaller->deviance - needed : -INFINITY)))
        return false;
    double fall = smaller->deviance - larger->deviance + 10 * TOLERANCE * larger->unit;
    *as_large = fall >= needed;
    if (fixed || !*as_large)
        return true;
    if (worker->largest != worker->larger &&
        (!grow(ctx, worker->larger, worker->largest) || !climber_run(ctx, worker->largest, until(-INFINITY))))
        return false;
    *as_large = fall >= needed + simulation->observed * climber_pearson(worker->largest);
    return true;
}

static bool simulate_once(Context *ctx, void *data, size_t number) {
    Simulation *simulation = data;
    Worker *worker = &simulation->workers[ctx->worker];
    if (!worker->y && !equip(ctx, simulation, worker))
        return false;
    draw_responses(simulation, worker, number);
    estimate_copy(&worker->likelihood, simulation->truth, worker->smaller->estimate);
    bool as_large;
    if ((worker->likelihood.family->has_theta && !take_theta(ctx, worker)) ||
        !judge_draw(ctx, simulation, worker, &as_large))
        return false;
    simulation->as_large += as_large;
    return true;
}

static double pearson_squares(Context *ctx, Arena *arena, const Likelihood *likelihood,
                              const DistanceEstimate *estimate) {
    Climber *climber = climber_new(ctx, arena, likelihood, estimate);
    return climber && climber_look(ctx, climber) ? climber_pearson(climber) + likelihood->within : NAN;
}

/* The smaller model, with its own dispersion or theta, is taken for the truth. */
static bool set_truth(Context *ctx, Arena *arena, Simulation *simulation) {
    const Likelihood *likelihood = simulation->likelihood;
    Climber *climber = climber_new(ctx, arena, likelihood, simulation->test.smaller);
    double *means = simulation->means = arena_array(ctx, arena, double, likelihood->rows);
    if (!climber || !means || !climber_run_with_theta(ctx, climber, until(-INFINITY)) ||
        !climber_predictor(ctx, climber, means))
        return false;
    for (size_t row = 0; row < likelihood->rows; row++)
        means[row] = likelihood->link->invert(means[row]).mean;
    simulation->truth = climber->estimate;
    simulation->dispersion = 1;
    if (likelihood->family->fixed_scale)
        return true;
    size_t rank;
    if (!jacobian_rank(ctx, likelihood, simulation->truth, &rank))
        return false;
    simulation->dispersion =
        (climber_pearson(climber) + likelihood->within) / (double)(likelihood->cases - rank);
    simulation->observed /= pearson_squares(ctx, arena, likelihood, simulation->test.largest);
    return !ctx->error.message;
}

bool simulate_test(Context *ctx, const Likelihood *likelihood, SimulatedTest test, double *p) {
    g_autoptr(Arena) arena = arena_new();
    size_t threads = (size_t)ctx->threads;
    Simulation simulation = {likelihood, test,
                             .observed = MAX(test.smaller->deviance - test.larger->deviance, 0),
                             .workers = arena_make(arena, Worker, threads)};
    *p = NAN;
    if (!set_truth(ctx, arena, &simulation))
        return false;
    if (!isfinite(simulation.observed) || !(simulation.dispersion > 0))
        return true;
    for (size_t i = 0; i < threads; i++)
        simulation.workers[i].arena = arena_own(arena, arena_new(), arena_free);
    double work = (double)test.draws * USUAL_STEPS * climb_step_work(likelihood, test.larger);
    if (!parallel_for(ctx, test.draws, work, simulate_once, &simulation))
        return false;
    *p = (1.0 + (double)simulation.as_large) / (1.0 + (double)test.draws);
    return true;
}
