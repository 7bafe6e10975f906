#include "model/distance/search.h"

#include "model/distance/starts.h"

#include <string.h>

/* Starts are tried in rounds. The first has two rational ones. */
enum { ROUND = 4, MOST_STARTS = 48, USUAL_STEPS = 15 };

/* The first is enough to tell which maximum a start leads to. */
static const Goal ROUGHLY = {1e-7, 100, -INFINITY}, TO_THE_SUMMIT = {1e-16, 1000, -INFINITY};

/* While the search has taken fewer nanoseconds than this, it goes on even though the starts agree. */
static const double CHEAP = 8e6;
/* Threads meet after every round, which on a busy machine takes longer than a round this short. */
static const double SHORT_ROUND = 2e6;

DistanceEstimate *search_linear(Context *ctx, Arena *arena, const Likelihood *likelihood, const bool *dropped,
                                double theta) {
    g_autoptr(Arena) scratch = arena_new();
    const Design *design = likelihood->design;
    DistanceEstimate *linear = estimate_new(ctx, arena, likelihood, NULL, NULL);
    Irls *irls = irls_new(ctx, scratch,
                          (GlmProblem){&design->matrix, likelihood->family, likelihood->link, theta,
                                       &likelihood->response, design->frame->offset});
    if (!linear || !irls)
        return NULL;
    if (dropped)
        memcpy(irls->held, dropped, linear->size * sizeof *dropped);
    if (!irls_run(ctx, irls))
        return NULL;
    memcpy(linear->parameters, irls->coefficients, linear->size * sizeof(double));
    memcpy(linear->held, irls->held, linear->size * sizeof(bool));
    linear->theta = theta;
    linear->deviance = isnan(irls->deviance) ? INFINITY : irls->deviance;
    linear->converged = irls->converged;
    linear->unit = likelihood->family->fixed_scale
                       ? 1
                       : (linear->deviance + likelihood->within) / (double)likelihood->cases;
    return linear;
}

/* A climber for each thread that turns out to need one. */
typedef struct {
    Arena *arena;
    Climber *climber;
} Worker;

typedef struct {
    const Likelihood *likelihood;
    DistanceEstimate *starts[ROUND];
    Worker *workers;
} Round;

static bool climb_from_start(Context *ctx, void *data, size_t index) {
    const Round *round = data;
    Worker *worker = &round->workers[ctx->worker];
    DistanceEstimate *start = round->starts[index];
    if (!worker->climber && !(worker->climber = climber_new(ctx, worker->arena, round->likelihood, start)))
        return false;
    estimate_copy(round->likelihood, start, worker->climber->estimate);
    if (!climber_run(ctx, worker->climber, ROUGHLY))
        return false;
    estimate_copy(round->likelihood, worker->climber->estimate, start);
    return true;
}

static bool set_rational_starts(Context *ctx, const Round *round, const DistanceEstimate *linear,
                                const DistanceEstimate *smaller) {
    g_autoptr(Arena) arena = arena_new();
    Climber *below = climber_new(ctx, arena, round->likelihood, smaller);
    if (!below || !climber_look(ctx, below) ||
        !start_by_growing(ctx, round->likelihood, smaller, below->weights, below->scores, round->starts[0]))
        return false;
    below = smaller == linear ? below : climber_new(ctx, arena, round->likelihood, linear);
    return below && start_from_responses(ctx, below, round->starts[1]);
}

/* Stops once the search is no longer cheap, and the best maximum has been reached a round's worth of times.
 */
static bool try_starts(Context *ctx, Round *round, const DistanceEstimate *linear,
                       const DistanceEstimate *like, DistanceEstimate *best) {
    const Likelihood *likelihood = round->likelihood;
    double work = ROUND * USUAL_STEPS * climb_step_work(likelihood, best);
    size_t reached = 0;
    best->deviance = INFINITY;
    for (size_t rounds = 0;
         rounds < MOST_STARTS / ROUND && (reached < ROUND || (double)rounds * work < CHEAP); rounds++) {
        for (size_t i = rounds == 0 ? 2 : 0; i < ROUND; i++)
            start_at_random(likelihood, linear, like, rounds * ROUND + i, round->starts[i]);
        if (!parallel_for(ctx, ROUND, work < SHORT_ROUND ? 0 : work, climb_from_start, round))
            return false;
        for (size_t i = 0; i < ROUND; i++) {
            const DistanceEstimate *found = round->starts[i];
            double gain = best->deviance - found->deviance, slight = 1e-5 * best->unit + found->rounding;
            reached = gain > slight ? 1 : reached + (gain >= -slight);
            if (gain > slight || (gain >= -slight && found->converged && !best->converged))
                estimate_copy(likelihood, found, best);
        }
    }
    return true;
}

DistanceEstimate *search_best(Context *ctx, Arena *arena, const Likelihood *likelihood,
                              const DistanceEstimate *linear, const DistanceEstimate *smaller,
                              const size_t *dims) {
    DistanceEstimate *best = estimate_new(ctx, arena, likelihood, smaller, dims);
    if (!best || best->size == linear->size || isinf(linear->deviance))
        return best;
    g_autoptr(Arena) scratch = arena_new();
    Round round = {likelihood, .workers = arena_make(scratch, Worker, (size_t)ctx->threads)};
    for (int i = 0; i < ctx->threads; i++)
        round.workers[i].arena = arena_own(scratch, arena_new(), arena_free);
    for (size_t i = 0; i < ROUND; i++)
        if (!(round.starts[i] = estimate_new(ctx, scratch, likelihood, best, NULL)))
            return NULL;
    const DistanceEstimate *like = set_rational_starts(ctx, &round, linear, smaller)
                                       ? estimate_new(ctx, scratch, likelihood, round.starts[0], NULL)
                                       : NULL;
    if (!like || !try_starts(ctx, &round, linear, like, best))
        return NULL;
    g_clear_pointer(&scratch, arena_free);
    return search_nearby(ctx, likelihood, best, false) ? best : NULL;
}

bool search_nearby(Context *ctx, const Likelihood *likelihood, DistanceEstimate *estimate, bool free_theta) {
    g_autoptr(Arena) arena = arena_new();
    Climber *climber = climber_new(ctx, arena, likelihood, estimate);
    if (!climber || !(free_theta ? climber_run_with_theta : climber_run)(ctx, climber, TO_THE_SUMMIT))
        return false;
    estimate_copy(likelihood, climber->estimate, estimate);
    return true;
}
