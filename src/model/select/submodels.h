/* A model's submodels, for the searches among them: how well each fits, by the cheapest exact means that the
 * kind of model allows. */
#pragma once

#include "model/report.h"
#include "numeric/sweep.h"

typedef struct {
    double loglik; /* to within a constant, where the model has no likelihood */
    double deviance, dispersion;
    size_t rank;
    bool converged;
    double restrained; /* how much of the rank any smooths do not use */
} Score;

static inline double score_df(Score score) {
    return (double)score.rank - score.restrained;
}

/* A place in a search. */
typedef struct {
    bool *kept; /* for each term */
    Score score;
    Sweep *sweep;
} Candidate;

typedef enum {
    BY_SWEEPING,     /* the cross-products of a linear model */
    BY_LEAVING_OUT,  /* the kind's own `without` */
    BY_FITTING_ANEW, /* where the scale, theta or the coding of factors changes with the terms */
} Scoring;

typedef struct {
    const Model *model; /* see model_by_likelihood */
    const Model *given;
    size_t term_count;
    Scoring scoring;
    bool nested;        /* no submodel fits better than one that has all its terms */
    size_t unconverged; /* fits so far */
    Candidate largest;

    Sweep *trial;
    Range *ranges;
    double *rises;
    Wide least_squares;   /* as the sweep has them, for the largest model */
    double loglik_at_one; /* of a linear model whose squares are 1, in the units of its cross-products */
} Submodels;

/* Refuses a model that has no terms to choose among, naming `user`. */
Submodels *submodels_new(Context *ctx, Arena *arena, const Model *model, const char *user);

/* The main effects of a log-linear model are the margins of its table. */
static inline bool submodels_always_keep(const Submodels *submodels, size_t term) {
    return submodels->model->settings.cells && submodels->model->frame->formula.terms[term].count == 1;
}

/* With no terms but those. */
bool submodels_smallest(Context *ctx, Arena *arena, Submodels *submodels, Candidate *out);

/* Space for submodels_move. */
bool submodels_reserve(Context *ctx, Arena *arena, const Submodels *submodels, Candidate *out);

/* Whether adding or dropping the term leaves every interaction with its margins. */
bool submodels_may_move(const Submodels *submodels, const bool *kept, size_t term);

typedef struct {
    size_t term; /* is added if it is out, and dropped if it is in */
    Score score;
} Move;

/* Fills in the scores. */
bool submodels_try(Context *ctx, Submodels *submodels, const Candidate *from, Move *moves, size_t count);

/* Makes a move that has been tried. Terms that are `fixed` (NULL for none) will never move again. */
bool submodels_move(Context *ctx, const Submodels *submodels, const Candidate *from, Move move,
                    const bool *fixed, Candidate *to);

/* `bounds[k]` fits at least as well as any submodel that lacks k + 1 more coefficients, of the terms that can
 * still move. Returns how many are known, which may be none. */
size_t submodels_bounds(const Submodels *submodels, const Candidate *from, Score *bounds);

Criteria submodels_criteria(const Submodels *submodels, Score score);

/* The residual sum of squares of a linear submodel, over another's. It cannot overflow. */
static inline double submodels_squares_ratio(const Submodels *submodels, Score score, Score other) {
    return exp(2 * (other.loglik - score.loglik) / (double)submodels->model->n);
}

/* Any reason not to trust the search. */
void submodels_report_doubts(const Submodels *submodels, Result *result);
