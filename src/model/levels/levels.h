/* Models for a response of K levels. Each has K - 1 logits, and a concave log-likelihood whose information is
 * a sum of weighted cross-products of the design. This is what multinom and ordinal share. */
#pragma once

#include "model/model.h"

extern const Family multinomial_family, ordinal_family;

typedef struct LevelProblem LevelProblem;
typedef struct Newton Newton;

/* A block's logits, or the changes in them: logit k of row i is level_logit(logits, k, i). */
typedef struct {
    const double *rows;
    size_t stride; /* between logits; 0 if they differ only by their constants */
    const double *constants;
} Logits;

static inline double level_logit(Logits logits, size_t k, size_t i) {
    return logits.rows[k * logits.stride + i] + logits.constants[k];
}

/* What sets one kind apart. Its arrays for the levels of a block lie one after another, `stride` apart. */
typedef struct {
    /* Sets the parameters, which are zero, to fit the totals of the levels. */
    void (*start)(const LevelProblem *problem, double *parameters);
    /* A block's share of the deviance. It fills in the block's part of `kept`, for `inform`. */
    double (*evaluate)(const LevelProblem *problem, const TallBlock *block, Logits logits, double *kept);
    /* The share that belongs to no row; NaN for impossible parameters. May be NULL. */
    double (*evaluate_rest)(const LevelProblem *problem, const double *parameters);
    /* Adds up the information and the score at the parameters last evaluated. */
    bool (*inform)(Context *ctx, Newton *newton);
    /* The chance of each level, and of all the others. */
    void (*chances)(const LevelProblem *problem, const TallBlock *block, Logits logits, double *chances,
                    double *rests);
    /* How the logit of each chance moves with the logits. */
    void (*changes)(const LevelProblem *problem, const TallBlock *block, const double *chances,
                    const double *rests, Logits moves, double *changes);
    double sign; /* of the logits as they are shown */
} LevelForm;

struct LevelProblem {
    const LevelForm *form;
    const TallMatrix *matrix; /* the design */
    const int32_t *codes;
    const double *weights, *offset; /* may be NULL */
    size_t levels;
    const double *totals; /* of the weights, at each level */

    size_t size;  /* of the parameters */
    size_t first; /* the model's coefficients are the parameters from here on */
    size_t sets;  /* of coefficients: one for each logit, or one for all */
    size_t kept_arrays;
    /* The matrices of the cross-products: the design, and then a column for each constant but the first. */
    const TallMatrix *pieces[2];
    const size_t *places; /* the parameter of each of their columns, set by set */

    const double *estimates, *root; /* for all the parameters */
    double null_deviance;
};

/* Parameters as level_logits takes them; `expanded` has level_expanded_size doubles. */
size_t level_expanded_size(const LevelProblem *problem, const TallMatrix *matrix);
void level_expand(const LevelProblem *problem, const TallMatrix *matrix, const double *parameters,
                  double *expanded);
/* The estimates, and then each column of their root, expanded so. */
const double *level_expand_fit(Context *ctx, Arena *arena, const LevelProblem *problem,
                               const TallMatrix *matrix);
/* `space` has an array for each set. */
Logits level_logits(const LevelProblem *problem, const TallMatrix *matrix, const TallBlock *block,
                    const double *expanded, const double *offset, double *space);

/* Reads the response and makes the design. The kind then lays out the parameters and names its coefficients.
 */
LevelProblem *levels_start(Context *ctx, Model *model, const LevelForm *form, size_t most_levels);
bool levels_fit(Context *ctx, Model *model, LevelProblem *problem);

/* For a kind's `describe`: all that follows its tables. */
void levels_describe_fit(const Model *model, Result *result);

/* The operations of ModelKind. */
bool levels_without(Context *ctx, const Model *model, const bool *dropped, Submodel *out);
bool levels_profile(Context *ctx, const Model *model, size_t held, double *start, double *rise);
bool levels_predict(Context *ctx, const Model *model, const ModelFrame *frame, bool own_logits,
                    double *logits, double *errors);
