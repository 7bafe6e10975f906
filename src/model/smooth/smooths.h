/* What the parts of an additive model share. Every smooth is a natural cubic spline: its columns, after those
 * of the ordinary terms, are a straight line and then some bends. The methods differ in how they restrain
 * the bends. */
#pragma once

#include "model/irls.h"
#include "model/model.h"
#include "numeric/natural_splines.h"

typedef struct {
    const SmoothTerm *term;
    size_t variable; /* in the frame */
    size_t distinct; /* of its values */
    const NaturalSplines *splines;
    size_t line;  /* its first column */
    Range bends;  /* among those of all the smooths */
    double curve; /* the effective df of its bends */
    double rise;  /* in the weighted squares without them, under local scoring */
} Smooth;

typedef struct {
    Smooth *each;
    size_t count;
    size_t bends;
    size_t *columns; /* of each bend */
} Smooths;

/* Places the knots of a frame's smooth terms. Refuses a predictor that cannot be smoothed. */
Smooths *smooths_new(Context *ctx, Arena *arena, const ModelFrame *frame);

/* The design on that frame, or on one replayed from it. */
Design *smooths_design(Context *ctx, Arena *arena, const Smooths *smooths, const ModelFrame *frame,
                       bool sum_to_zero);

static inline const double *smooth_values(const Smooth *smooth, const ModelFrame *frame) {
    return frame->variables[smooth->variable].columns[0]->numbers;
}

/* The two methods, after linear_model_start. Each finishes the model, and fills in a SmoothFit for each
 * smooth. */
bool fit_penalised(Context *ctx, Model *model, Smooths *smooths, SmoothFit *fits);
bool fit_by_local_scoring(Context *ctx, Model *model, Smooths *smooths, SmoothFit *fits);

/* The penalty λ at which Σ halving / (halving + λ) is `df`. */
double penalty_for_df(const double *halving, size_t count, double df);

/* The end of either, once the df are known: finishes the model, and tests its smooths. `lsq` has the weighted
 * cross-products. */
bool finish_smooths(Context *ctx, Model *model, const Smooths *smooths, const Irls *irls,
                    const LeastSquares *lsq, SmoothFit *fits);
