/* Penalised splines, with the penalties that maximise the restricted likelihood (Wood 2011). Each round fits
 * the coefficients, and then moves to the best penalties under that fit's weights. A normal model's weights
 * never change, so one pass over the rows serves all of its rounds. */
#include "model/glm.h"
#include "model/negbin.h"
#include "model/smooth/laplace.h"
#include "model/smooth/rivals.h"
#include "model/suits.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

#include <float.h>

enum { MOST_ROUNDS = 200, MOST_REFINEMENTS = 4, MOST_RIVALS = 4 };

/* In the criterion: a gain that is not worth a round, and how far a fit's own error may raise it. */
static const double LEAST_GAIN = 1e-8, SLACK = 1e-5;
/* How much a rival may gain once the weights and the other penalties have moved too. */
static const double RIVAL_HOPE = 1;
/* The data hardly choose between dips closer than this. A stiffer rival, with its narrower band, must win by
 * more. */
static const double TIE = 0.25;
/* In the logarithm of a penalty: from a smooth that is nearly straight, to one that is so within rounding. */
static const double TO_STRAIGHT = 17;

typedef struct {
    Context *ctx;
    const Model *model;
    Smooths *smooths;
    Irls *irls;
    bool normal;
    double *ridge;             /* on each column */
    double *log_penalties;     /* of the latest fit */
    double *lowest, *highest;  /* beyond which a smooth is as good as unpenalised, or straight */
    double *root, *scratch;    /* see laplace_root; and room for as much again */
    double least_deviance;     /* below which it is rounding error */
    size_t refinements, steps; /* so far */
    Reml reml;
} Fitter;

/* The last pass's cross-products give a step towards the fit at other penalties. */
static bool step_to(Fitter *fitter, const double *log_penalties) {
    Irls *irls = fitter->irls;
    size_t p = fitter->model->count;
    memmove(fitter->log_penalties, log_penalties, fitter->smooths->count * sizeof(double));
    reml_ridges(fitter->smooths, log_penalties, fitter->scratch);
    for (size_t i = 0; i < fitter->smooths->bends; i++)
        fitter->ridge[fitter->smooths->columns[i]] = fitter->scratch[i];
    memcpy(irls->coefficients, irls->previous, p * sizeof(double));
    if (!lsq_factorise(fitter->ctx, irls->lsq))
        return false;
    irls->deviance = lsq_least_squares(irls->lsq);
    irls->rank = irls->lsq->rank;
    for (size_t j = 0; j < p; j++)
        irls->coefficients[j] += irls->lsq->coefficients[j];
    return true;
}

static bool run(Fitter *fitter) {
    bool ok = irls_run(fitter->ctx, fitter->irls);
    fitter->steps += fitter->irls->iterations;
    return ok;
}

/* A normal model's step is the fit, unless it removes so much of the response that digits are lost. */
static bool fit_at(Fitter *fitter, const double *log_penalties) {
    Irls *irls = fitter->irls;
    if (!step_to(fitter, log_penalties))
        return false;
    if (!fitter->normal)
        return run(fitter);
    if (irls->deviance > 1e-4 * irls->lsq->products.objective || fitter->refinements++ >= MOST_REFINEMENTS)
        return true;
    memcpy(irls->previous, irls->coefficients, fitter->model->count * sizeof(double));
    return irls_evaluate(fitter->ctx, irls) && fit_at(fitter, log_penalties);
}

/* The bends start with about two fifths of their df. Each is halved where its ridge matches its squares. */
static void start_penalty(Fitter *fitter, size_t s) {
    const Smooth *smooth = &fitter->smooths->each[s];
    size_t bends = smooth->splines->bends;
    double *halving = fitter->scratch, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < bends; i++) {
        size_t column = smooth->line + 1 + i;
        halving[i] =
            MAX(lsq_product(fitter->irls->lsq, column, column), DBL_MIN) / smooth->splines->roughness[i];
        low = fmin(low, log(halving[i]));
        high = fmax(high, log(halving[i]));
    }
    fitter->lowest[s] = low - 14;
    fitter->highest[s] = high + 4;
    fitter->log_penalties[s] = log(penalty_for_df(halving, bends, 0.4 * (double)bends));
}

/* The first step also settles which columns are aliased. */
static bool start(Fitter *fitter) {
    Irls *irls = fitter->irls;
    irls->cold = !fitter->normal;
    if (!irls_evaluate(fitter->ctx, irls))
        return false;
    fitter->least_deviance = fitter->normal ? MAX(1e-30 * irls->deviance, 1e-250) : 1e-250;
    for (size_t s = 0; s < fitter->smooths->count; s++)
        start_penalty(fitter, s);
    if (!step_to(fitter, fitter->log_penalties))
        return false;
    memcpy(irls->held, irls->lsq->aliased, fitter->model->count * sizeof(bool));
    irls->cold = false;
    irls->warm = irls->deviance_only = irls->converged = true;
    if (irls->rank - fitter->smooths->bends >= fitter->model->n)
        return refuse(fitter->ctx,
                      "the model has only %zu rows, and straight lines alone would fit them exactly; use "
                      "fewer terms",
                      fitter->model->n);
    if (fitter->normal)
        return fit_at(fitter, fitter->log_penalties);
    irls->lsq->safe_road = false;
    return irls->problem.family->has_theta ? negbin_run(fitter->ctx, irls) : run(fitter);
}

/* What the penalised deviance is divided by to give the best scale. That is the rows less the unpenalised
 * coefficients, unless the family's rows count for more than one each. */
static double scale_df(const Fitter *fitter) {
    const Model *model = fitter->model;
    const Family *family = model->settings.family;
    double unpenalised = (double)(fitter->irls->rank - fitter->smooths->bends);
    double df = family->fixed_scale ? 0 : (double)model->n - unpenalised, last = 0;
    size_t rows = model->response.weights ? model->n : 1;
    for (int round = 0; family->dispersion_df && round < 100 && fabs(df - last) > 1e-7 * df; round++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += family->dispersion_df(response_weight(&model->response, row) * df / fitter->reml.deviance);
        last = df;
        df = sum * (double)model->n / (double)rows - unpenalised;
    }
    return df;
}

/* Of the latest fit, less what depends on neither its penalties nor its coefficients. Sets the root. */
static bool find_criterion(Fitter *fitter, double *criterion) {
    const Irls *irls = fitter->irls;
    size_t p = fitter->model->count;
    double df = fitter->reml.df;
    *criterion = df > 0 ? df * log(MAX(irls->deviance, fitter->least_deviance)) : irls->deviance;
    if (!isfinite(irls->deviance))
        return true;
    if (!laplace_root(fitter->ctx, irls, fitter->root))
        return false;
    for (size_t j = 0; j < p; j++)
        *criterion -= fitter->root[j * (p + 1)] == 0 ? 0 : 2 * log(fabs(fitter->root[j * (p + 1)]));
    for (size_t s = 0; s < fitter->smooths->count; s++)
        *criterion -= (double)fitter->smooths->each[s].splines->bends * fitter->log_penalties[s];
    return true;
}

/* The bends' block of T Tᵀ. */
static void covariance_of_bends(const Fitter *fitter, const double *root, double *covariance) {
    size_t p = fitter->model->count, bends = fitter->smooths->bends;
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < bends; i++)
            fitter->scratch[j * bends + i] = root[j * p + fitter->smooths->columns[i]];
    linalg_multiply(fitter->scratch, PLAIN, fitter->scratch, TRANSPOSED, bends, p, bends, covariance);
}

/* Sets up the criterion around the latest fit, and brings `*criterion` to the df of its scale. */
static bool take_stock(Fitter *fitter, double *criterion) {
    const Smooths *smooths = fitter->smooths;
    Reml *reml = &fitter->reml;
    double former_df = reml->df;
    reml->deviance = MAX(fitter->irls->deviance, fitter->least_deviance);
    reml->df = scale_df(fitter);
    *criterion += (reml->df - former_df) * log(reml->deviance);
    memcpy(reml->log_penalties, fitter->log_penalties, smooths->count * sizeof(double));
    if (!fitter->normal && !laplace_tilts(fitter->ctx, fitter->irls, fitter->root, fitter->scratch))
        return false;
    for (size_t i = 0; i < smooths->bends; i++) {
        reml->estimates[i] = fitter->irls->coefficients[smooths->columns[i]];
        reml->tilts[i] = fitter->normal ? 0 : fitter->scratch[smooths->columns[i]];
    }
    covariance_of_bends(fitter, fitter->root, reml->precision);
    if (!linalg_invert_positive(reml->precision, smooths->bends, NULL))
        *criterion = NAN;
    return true;
}

/* In the logarithm of a penalty. Even a normal model's is limited, as taking off a large ridge loses digits.
 */
static double longest_reach(const Fitter *fitter) {
    return fitter->normal ? 12 : 5;
}

/* Moves the penalties by up to `*reach`, which shrinks where the true criterion does not bear a move out. */
static bool improve(Fitter *fitter, double *reach, double *criterion, double *gain) {
    size_t count = fitter->smooths->count;
    const double *from = fitter->reml.log_penalties;
    g_autofree double *low = g_new(double, 3 * count);
    double *high = low + count, *best = high + count;
    for (bool moved = false;; moved = true) {
        for (size_t s = 0; s < count; s++) {
            low[s] = fmax(from[s] - *reach, fitter->lowest[s]);
            high[s] = fmin(from[s] + *reach, fitter->highest[s]);
        }
        double there = *criterion;
        if (!reml_minimise(fitter->ctx, &fitter->reml, low, high, best, gain))
            return false;
        bool worthwhile = *gain > LEAST_GAIN;
        if ((moved || worthwhile) && (!fit_at(fitter, best) || !find_criterion(fitter, &there)))
            return false;
        double fall = *criterion - there + 1e-12 * fabs(*criterion), length = 0;
        for (size_t s = 0; s < count; s++)
            length = fmax(length, fabs(best[s] - from[s]));
        *reach = fall > *gain / 2 ? fmin(1.5 * *reach, longest_reach(fitter)) : length / 3;
        if (!worthwhile || fall > -SLACK) {
            *criterion = there;
            return true;
        }
    }
}

static bool descend(Fitter *fitter, double *criterion, bool *settled) {
    double reach = longest_reach(fitter), gain = INFINITY;
    *settled = false;
    if (!find_criterion(fitter, criterion))
        return false;
    for (int round = 0; round < MOST_ROUNDS && isfinite(*criterion) && gain > LEAST_GAIN; round++)
        if (!take_stock(fitter, criterion) ||
            (isfinite(*criterion) && !improve(fitter, &reach, criterion, &gain)))
            return false;
    *settled = isfinite(*criterion) && gain <= LEAST_GAIN;
    return true;
}

/* Descends from a rival, and goes back to `best` unless that ends lower, on the same df for the scale. */
static bool try_rival(Fitter *fitter, Rival rival, double *best, double *criterion) {
    size_t bytes = fitter->smooths->count * sizeof *best;
    double df = fitter->reml.df, there;
    double margin = rival.log_penalty > fitter->log_penalties[rival.smooth] ? TIE : SLACK;
    bool settled;
    memcpy(best, fitter->log_penalties, bytes);
    fitter->log_penalties[rival.smooth] = rival.log_penalty;
    if (!fit_at(fitter, fitter->log_penalties) || !descend(fitter, &there, &settled))
        return false;
    double at_same_df = there + (df - fitter->reml.df) * log(fitter->reml.deviance);
    if (settled && fitter->irls->converged && at_same_df < *criterion - margin) {
        *criterion = there;
        return true;
    }
    fitter->reml.df = df;
    return fit_at(fitter, best) && find_criterion(fitter, criterion);
}

/* Lets the smooths that are nearly straight become wholly so. */
static bool straighten(Fitter *fitter, double *criterion, bool *settled) {
    bool held_back = !*settled;
    for (size_t s = 0; s < fitter->smooths->count; s++) {
        held_back |= fitter->log_penalties[s] > fitter->highest[s] - 1;
        fitter->highest[s] += TO_STRAIGHT;
    }
    return !held_back || descend(fitter, criterion, settled);
}

/* Rivals are sought before any smooth is straight, as nothing can be seen from under so large a ridge. */
static bool choose_penalties(Fitter *fitter, double *criterion, bool *settled) {
    size_t count = fitter->smooths->count;
    g_autofree Rival *rivals = g_new(Rival, count);
    g_autofree double *best = g_new(double, count);
    if (!descend(fitter, criterion, settled))
        return false;
    size_t tries = *settled ? MIN(count, MOST_RIVALS) : 0;
    bool ok = (!tries || rivals_find(fitter->ctx, &fitter->reml, fitter->lowest, fitter->highest, rivals)) &&
              straighten(fitter, criterion, settled);
    for (size_t i = 0; ok && *settled && i < tries && rivals[i].excess < RIVAL_HOPE; i++)
        ok = try_rival(fitter, rivals[i], best, criterion);
    return ok;
}

static bool add_saturated(const Fitter *fitter, double *criterion) {
    double loglik;
    bool ok = negbin_saturated(fitter->ctx, &fitter->irls->problem, &loglik);
    *criterion -= ok ? 2 * loglik : 0;
    return ok;
}

/* A step of Newton's method in log theta, from a parabola through the criterion and two more fits. */
static bool step_in_theta(Fitter *fitter, double criterion, double *step) {
    const double width = 0.02, longest = 1.5;
    double *theta = &fitter->irls->problem.theta, centre = *theta, sides[2];
    if (!add_saturated(fitter, &criterion))
        return false;
    for (int side = 0; side < 2; side++) {
        *theta = centre * exp(side ? width : -width);
        if (!run(fitter) || !find_criterion(fitter, &sides[side]) || !add_saturated(fitter, &sides[side]))
            return false;
    }
    double slope = (sides[1] - sides[0]) / (2 * width);
    double curvature = (sides[0] + sides[1] - 2 * criterion) / (width * width);
    *step = fabs(slope) < longest * curvature ? -slope / curvature : -copysign(longest, slope);
    *theta = centre * exp(*step);
    return true;
}

/* Theta is chosen by the same criterion, in turn with the penalties. Far above the mean, it is a Poisson's.
 */
static bool choose_theta_too(Fitter *fitter, bool *settled) {
    const Model *model = fitter->model;
    double *theta = &fitter->irls->problem.theta, criterion, step = INFINITY;
    double largest = 1e4 * MAX(response_mean(&model->response, model->frame->count), 1);
    *theta = fmin(*theta, largest / 100);
    for (int round = 0; round < MOST_ROUNDS / 4; round++) {
        if (!run(fitter) || !(round ? descend : choose_penalties)(fitter, &criterion, settled))
            return false;
        if (!*settled || isinf(*theta) || fabs(step) < 2e-4)
            return true;
        if (!step_in_theta(fitter, criterion, &step))
            return false;
        *theta = *theta > largest ? INFINITY : *theta;
    }
    *settled = false;
    return true;
}

/* With F = I - covariance × ridge, the effective df are the trace of F. Those of 2F - F², which allow for the
 * bias of smoothing, are the ones for tests. */
static void count_df(Fitter *fitter, SmoothFit *fits) {
    Smooths *smooths = fitter->smooths;
    double *covariance = fitter->reml.precision;
    covariance_of_bends(fitter, fitter->irls->lsq->root, covariance);
    for (size_t s = 0; s < smooths->count; s++) {
        Smooth *smooth = &smooths->each[s];
        fits[s].edf = fits[s].df = !fitter->irls->held[smooth->line];
        for (size_t i = smooth->bends.start; i < smooth->bends.end; i++) {
            const double *row = covariance + i * smooths->bends;
            double ridge = fitter->ridge[smooths->columns[i]];
            smooth->curve += 1 - row[i] * ridge;
            fits[s].df++;
            for (size_t j = 0; j < smooths->bends; j++)
                fits[s].df -= row[j] * ridge * row[j] * fitter->ridge[smooths->columns[j]];
        }
        fits[s].edf += smooth->curve;
    }
}

static bool finish(Fitter *fitter, Model *model, SmoothFit *fits, bool settled) {
    Irls *irls = fitter->irls;
    irls->deviance_only = false;
    if (!fitter->normal && isfinite(irls->deviance) && !run(fitter))
        return false;
    if (!settled && irls->converged)
        model->trouble = "The smoothness did not settle: try fewer knots, or fix it with df=.";
    irls->converged &= settled;
    irls->iterations = fitter->steps;
    double deviance = irls->deviance - lsq_ridge_cost(irls->lsq);
    irls->deviance = deviance < 0 ? 0 : deviance;
    count_df(fitter, fits);
    return finish_smooths(fitter->ctx, model, fitter->smooths, irls, irls->lsq, fits);
}

bool fit_penalised(Context *ctx, Model *model, Smooths *smooths, SmoothFit *fits) {
    g_autoptr(Arena) arena = arena_new();
    size_t p = model->count, count = smooths->count, bends = smooths->bends;
    GlmProblem problem = glm_problem_of(model);
    double *ridge = arena_make(model->arena, double, p), criterion;
    problem.ridge = ridge;
    Fitter fitter = {ctx,
                     model,
                     smooths,
                     irls_new(ctx, model->arena, problem),
                     model_is_normal(model),
                     ridge,
                     .log_penalties = arena_make(arena, double, count),
                     .lowest = arena_make(arena, double, count),
                     .highest = arena_make(arena, double, count),
                     .root = arena_array(ctx, arena, double, p *p),
                     .scratch = arena_array(ctx, arena, double, p *p),
                     .reml = {smooths, arena_make(arena, double, count),
                              arena_array(ctx, arena, double, bends *bends), arena_make(arena, double, bends),
                              arena_make(arena, double, bends)}};
    bool settled = false;
    return !ctx->error.message && start(&fitter) &&
           (problem.family->has_theta ? choose_theta_too(&fitter, &settled)
                                      : choose_penalties(&fitter, &criterion, &settled)) &&
           finish(&fitter, model, fits, settled);
}
