/* Iteratively reweighted least squares: the maximum likelihood of a generalized linear predictor. Each
 * iteration is one pass over the rows, and solves for a step, so that rounding in the solver slows it at
 * worst. */
#pragma once

#include "model/response.h"
#include "numeric/lsq.h"

typedef struct {
    const TallMatrix *matrix;
    const Family *family;
    const Link *link;
    double theta;
    const Response *response;
    const double *offset; /* may be NULL */
    bool firth; /* solve the score equations that remove the leading bias, in place of the likelihood's */
    const double *ridge; /* NULL, or a penalty on each coefficient's square, which counts as deviance */
} GlmProblem;

typedef struct {
    GlmProblem problem;
    double *coefficients;
    bool *held; /* coefficients that keep their values; aliased ones are added, and are zero */
    const double *start_linear; /* a linear predictor to start from, if not from the responses */
    bool warm;                  /* start from the coefficients instead */
    bool deviance_only;         /* the coefficients need not be right to the last digits */

    double deviance;
    size_t rank; /* of the coefficients that were free */
    size_t iterations;
    bool converged;
    bool at_edge;      /* steps had to be cut short to keep the means possible */
    LeastSquares *lsq; /* the last step, and the information there */
    double *expanded, *previous, *step;
    bool cold;
    double *expanded_root; /* for Firth's leverages, while they are known */
} Irls;

Irls *irls_new(Context *ctx, Arena *arena, GlmProblem problem);

/* False only for an error; see `converged`. It leaves itself `warm`. */
bool irls_run(Context *ctx, Irls *irls);

/* The pass that starts a step. It sets the deviance at the coefficients: NaN or infinite if they give an
 * impossible mean. */
bool irls_evaluate(Context *ctx, Irls *irls);

/* Sets the coefficients to that share of the step from the previous ones. */
void irls_move(Irls *irls, double length);

/* The fall in deviance that rounding in the linear predictor alone could promise. `lsq` is a solved step. */
double irls_noise_floor(const Irls *irls, const LeastSquares *lsq);

/* Whether the likelihood has no finite maximum, because the last step still moves some rows a long way though
 * the deviance no longer falls. `diverging` marks the coefficients that grow without bound. */
bool irls_find_separation(Context *ctx, const Irls *irls, bool *separated, bool *diverging);

/* A block of rows, in the first GLM_BLOCK_ARRAYS of a pass's scratch space. */
typedef struct {
    const double *y, *prior;
    double *linear;
    Means fitted;
    double *variances, *deviances;
} GlmBlock;

enum { GLM_BLOCK_ARRAYS = 7 };

/* Fills in the rows as far as the linear predictor, for expanded coefficients. */
GlmBlock glm_block(const GlmProblem *problem, const TallBlock *block, const double *expanded);

/* Fills in the rest, from the fitted means, and returns the block's deviance. */
double glm_block_deviance(const GlmProblem *problem, GlmBlock rows);

/* A row's residual, without cancellation where a proportion is near 1. */
static inline double glm_residual(Support support, double y, Mean fitted) {
    return support == SUPPORT_PROPORTION ? y * fitted.rest - (1 - y) * fitted.mean : y - fitted.mean;
}

/* The weighted mean of the responses. */
double response_mean(const Response *response, size_t rows);
