/* The things that can be set, one at a time, in a model: each factor, and each column behind its numbers. In
 * `y ~ factor(cyl) + log(x) + x:z` they are `factor(cyl)`, `x` and `z`. */
#pragma once

#include "model/model.h"

typedef struct {
    const char *name;
    const char *input;       /* the one column that it is made from, if there is just one */
    const Column *column;    /* see predictor_values */
    const Rows *rows;        /* of that column, which are in the fit */
    const Column *typical;   /* each level of a factor, or the mean of a number */
    bool is_condition;       /* a comparison, such as `x > 3` */
    size_t *terms, in_terms; /* those that hold it; none if it is only in an offset */
} Predictor;

typedef struct {
    size_t *at;
    size_t count;
} PredictorSet;

typedef struct {
    Predictor *each;
    size_t count;
    PredictorSet *of_term; /* for each term, and then for the offsets */
    ModelFrame frame;      /* to be replayed on a table with a column for each predictor */
} Predictors;

/* It lives in the arena, and borrows from the model. */
Predictors *predictors_of(Context *ctx, Arena *arena, const Model *model);

/* By its name or, failing that, by that of its column. NULL, with an error, if there is none. */
const Predictor *predictors_require(Context *ctx, const Predictors *predictors, const char *name);

/* On the fitted rows. The caller has a reference. */
static inline Column *predictor_values(Context *ctx, const Predictor *predictor) {
    return column_take(ctx, predictor->column, predictor->rows);
}

/* A column of one value: the mean of `values`, which are on the fitted rows. Where the weights count cases, a
 * row stands for so many, here and in the quartiles. */
Column *mean_of_cases(Context *ctx, const Model *model, const Column *values);
Column *quartiles_of_cases(Context *ctx, const Model *model, const Column *values);

static inline bool predictor_is_factor(const Predictor *predictor) {
    return predictor->column->type == TYPE_FACTOR;
}

/* The distinct values of a number, rising, in the arena; an empty column if there are more than `most`. */
const Column *predictor_distinct(Context *ctx, Arena *arena, const Predictor *predictor, size_t most);

bool predictors_in_term(const Predictors *predictors, size_t term, const Predictor *predictor);

/* Whether some term holds both. */
bool predictors_meet(const Predictors *predictors, const Predictor *a, const Predictor *b);
