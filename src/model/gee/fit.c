#include "model/gee/fit.h"

#include "model/gee/equations.h"
#include "model/glm.h"
#include "model/sandwich.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"

#include <string.h>

/* An iteration that has not settled after a while is probably swinging to and fro, which half steps damp. */
enum { FULL_STEPS = 30, MOST_ITERATIONS = 200, MOST_HALVINGS = 30 };

static const double SETTLED = 1e-17; /* the square of a step */
/* The square of a step, for each row, that moves the means by a hundredth of the residuals. */
static const double SLIGHT = 1e-4;

typedef struct {
    Model *model;
    Equations *equations;
    double *coefficients;
    /* The inverse of the information on X T is U S Uᵀ. The diagonal S is -1 from `positive` on, and 1 before.
     */
    double *inverse_root;
    size_t positive;
    double *step, *spare;
    double first_squares; /* Pearson's; those of a fit that runs away would make any step look short */
} Scoring;

static bool fit_independence(Context *ctx, Model *model) {
    model->settings.errors = ERRORS_USUAL;
    bool ok = glm_fit_from(ctx, model, NULL);
    model->settings.errors = ERRORS_HC0;
    if (ok && !model->perfect && !model->separated && model->df_residual > 0 &&
        !(model->pearson_squares > 1e-280 && model->pearson_squares < 1e280) &&
        linalg_norm(model->residuals->numbers, model->frame->count, 1) != 0)
        return refuse(ctx,
                      "the squares of the residuals are beyond the range of numbers; put `%s` in other units",
                      model->frame->response.name);
    return ok;
}

static bool refuse_singular(Context *ctx, const Working *working) {
    return refuse(
        ctx,
        "the working correlation is singular, as when some rows of a cluster determine the others, so the "
        "equations have no solution; use correlation=%s",
        working->matrix ? "exchangeable, ar1 or independence" : "independence");
}

/* Only an indefinite working correlation makes the information indefinite. */
static bool invert_information(Context *ctx, Scoring *scoring) {
    size_t p = scoring->positive = scoring->model->count;
    double *information = scoring->equations->information, *root = scoring->inverse_root,
           *values = scoring->spare;
    memset(root, 0, p * p * sizeof *root);
    for (size_t j = 0; j < p; j++) {
        information[j * (p + 1)] += linalg_norm(scoring->equations->basis + j * p, p, 1) == 0; /* aliased */
        memcpy(root + j * p, information + j * p, (j + 1) * sizeof *root);
    }
    if (linalg_cholesky(root, p)) {
        linalg_invert_upper(root, p);
        return true;
    }
    if (!decompose_symmetric(ctx, information, p, p, values, root))
        return false;
    for (size_t k = 0; k < p; k++) {
        scoring->positive -= values[k] < 0;
        for (size_t j = 0; j < p; j++)
            root[k * p + j] /= sqrt(fabs(values[k]));
    }
    return true;
}

/* out = S Uᵀ in */
static void half_solve(const Scoring *scoring, const double *in, size_t columns, double *out) {
    size_t p = scoring->model->count;
    linalg_multiply(scoring->inverse_root, TRANSPOSED, in, PLAIN, p, p, columns, out);
    for (size_t j = 0; j < columns; j++)
        for (size_t k = scoring->positive; k < p; k++)
            out[j * p + k] = -out[j * p + k];
}

/* From the score, and the information as it was last inverted. Returns the step's square, in standard errors
 * of the independence fit. */
static double plan_step(Scoring *scoring) {
    const Equations *equations = scoring->equations;
    size_t p = scoring->model->count;
    half_solve(scoring, equations->score, 1, scoring->step);
    linalg_multiply(scoring->inverse_root, PLAIN, scoring->step, PLAIN, p, p, 1, scoring->spare);
    linalg_multiply(equations->basis, PLAIN, scoring->spare, PLAIN, p, p, 1, scoring->step);
    return pow(linalg_norm(scoring->spare, p, 1), 2) * (double)scoring->model->n / scoring->first_squares;
}

/* The step of Fisher's scoring at the present residuals. The information costs far more than the score, so
 * the old one serves while it makes each step slight, and far the shortest yet; it is summed afresh for the
 * step that may be the last. */
static bool find_step(Context *ctx, Scoring *scoring, double shortest, double *length) {
    Equations *equations = scoring->equations;
    if (!working_estimate(ctx, equations->working, equations->weighted, equations->problem.response->weights))
        return false;
    if (isfinite(shortest)) {
        if (!equations_rough_score(ctx, equations))
            return false;
        *length = plan_step(scoring);
        if (*length >= SETTLED && *length < fmin(shortest / 16, SLIGHT * (double)scoring->model->n))
            return true;
    }
    if (!equations_sum(ctx, equations))
        return false;
    if (equations->health == WORKING_SINGULAR)
        return refuse_singular(ctx, equations->working);
    if (!invert_information(ctx, scoring))
        return false;
    *length = plan_step(scoring);
    return true;
}

/* Halves the step until every mean is possible. If none is short enough, the coefficients stay. */
static bool take_step(Context *ctx, Scoring *scoring, double share, bool *moved) {
    size_t p = scoring->model->count;
    memcpy(scoring->spare, scoring->coefficients, p * sizeof(double));
    for (int halvings = 0;; halvings++, share /= 2) {
        *moved = halvings < MOST_HALVINGS;
        for (size_t j = 0; j < p; j++)
            scoring->coefficients[j] = scoring->spare[j] + (*moved ? share * scoring->step[j] : 0);
        if (!equations_residuals(ctx, scoring->equations, scoring->coefficients))
            return false;
        if (!*moved || isfinite(scoring->equations->deviance + scoring->equations->pearson_squares))
            return true;
    }
}

/* A short step that is no shorter than the last is rounding error. */
static bool solve(Context *ctx, Scoring *scoring) {
    double length, last = INFINITY, shortest = INFINITY;
    bool moved = true;
    scoring->first_squares = scoring->equations->pearson_squares;
    for (int iteration = 1; moved; iteration++, last = length, shortest = fmin(shortest, length)) {
        if (!find_step(ctx, scoring, iteration > FULL_STEPS ? INFINITY : shortest, &length))
            return false;
        if (scoring->equations->working->form == WORKING_INDEPENDENCE)
            return true;
        scoring->model->converged = length < SETTLED || (length < 1e-8 && length >= last);
        if (scoring->model->converged || iteration == MOST_ITERATIONS)
            return true;
        if (!take_step(ctx, scoring, iteration > FULL_STEPS ? 0.5 : 1, &moved))
            return false;
    }
    return true;
}

/* The sandwich: the clusters' score products, between two inverses of the information. */
static bool set_covariance(Context *ctx, const Scoring *scoring) {
    Model *model = scoring->model;
    size_t p = model->count;
    double *unscaled = arena_array(ctx, model->arena, double, 2 * p * p);
    mem_auto double *filling = unscaled ? mem_new(ctx, double, 2 * p * p) : NULL;
    if (!filling || !linalg_semidefinite_root(ctx, scoring->equations->score_products, p, filling))
        return false;
    double *root = unscaled + p * p, *whitened = filling + p * p;
    linalg_multiply(scoring->equations->basis, PLAIN, scoring->inverse_root, PLAIN, p, p, p, unscaled);
    half_solve(scoring, filling, p, whitened);
    linalg_multiply(unscaled, PLAIN, whitened, PLAIN, p, p, p, root);
    for (size_t at = 0; model->df_residual == 0 && at < p * p; at++)
        root[at] = NAN;
    model->scale = sqrt(scoring->equations->pearson_squares / (double)model->n);
    model->errors_singular = sandwich_is_singular(model, whitened, model->scale, model->clusters);
    model->unscaled_root = unscaled;
    model->root = root;
    return true;
}

bool gee_fit(Context *ctx, Model *model) {
    GeeFit *fit = arena_make(model->arena, GeeFit, 1);
    model->state = fit;
    if (!linear_model_start(ctx, model) ||
        !clusters_find(ctx, model->arena, model->frame, &model->response, &fit->clusters) ||
        !working_start(ctx, model->arena, model->settings.own, &fit->clusters, &fit->working) ||
        !fit_independence(ctx, model))
        return false;
    if (model->count == 0)
        return refuse(ctx, "the formula has no coefficient to estimate; keep the intercept, or add a term");
    if (model->perfect || model->separated || model->df_residual == 0 || model->pearson_squares == 0)
        fit->working = (Working){WORKING_INDEPENDENCE, &fit->clusters};
    model->clusters = fit->clusters.count;
    g_autoptr(Arena) arena = arena_new();
    size_t p = model->count;
    Scoring scoring = {model,
                       equations_new(ctx, arena, model, &fit->working),
                       memcpy(arena_make(model->arena, double, p), model->coefficients, p * sizeof(double)),
                       arena_array(ctx, arena, double, p *p),
                       p,
                       arena_make(arena, double, p),
                       arena_make(arena, double, p)};
    if (ctx->error.message || !equations_residuals(ctx, scoring.equations, scoring.coefficients) ||
        !solve(ctx, &scoring) || !set_covariance(ctx, &scoring))
        return false;
    fit->indefinite = scoring.equations->health == WORKING_INDEFINITE;
    model->coefficients = scoring.coefficients;
    model->df_tests = INFINITY;
    model->deviance = scoring.equations->deviance;
    if (model->separated)
        model->trouble = "Merge rare levels, or drop a term.";
    else if (fit->working.form != WORKING_INDEPENDENCE)
        model->trouble = "Try a simpler working correlation, such as independence, or fewer terms.";
    return glm_finish_rows(ctx, model, model->coefficients);
}
