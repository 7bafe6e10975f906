/* The maximum of a LevelProblem's likelihood, by Newton's method. */
#pragma once

#include "model/levels/levels.h"

enum { MOST_NEWTON_STEPS = 200 };

struct Newton {
    const LevelProblem *problem;
    double *parameters;
    bool *held;         /* parameters that keep their values */
    bool deviance_only; /* the parameters need not be right to the last digits */

    double deviance, first_deviance;
    bool converged, separated;
    double *step;    /* the last */
    double promised; /* by it, as a fall in deviance */

    double *kept; /* by the form, for each row */
    CrossProducts piece, whole;
    Factors factors;
    double *units; /* by parameter */
    double *previous, *expanded;
    Arena *arena;
};

/* At the form's start. */
Newton *newton_new(Context *ctx, Arena *arena, const LevelProblem *problem);

/* Sets `deviance`. */
bool newton_evaluate(Context *ctx, Newton *newton);

/* False only for an error; see `converged`. No free column may be aliased. */
bool newton_run(Context *ctx, Newton *newton, int most_steps);

/* T, size by size, where T Tᵀ is the inverse of the information. */
void newton_root(const Newton *newton, double *root);

/* For a form's `inform`. A piece is the cross-products of one of the problem's matrices and a working
 * response. It may be added to the information between any two sets, and to the score of any. */
bool newton_take_piece(Context *ctx, Newton *newton, const TallMatrix *matrix,
                       double (*compute)(const void *, const TallBlock *, double *, double *),
                       const void *data);
void newton_add_information(Newton *newton, size_t set, size_t other_set, double sign);
void newton_add_score(Newton *newton, size_t set, double sign);

/* Adds to the information between two parameters or, where `j` is the problem's size, to the score of `i`. */
void newton_add_entry(Newton *newton, size_t i, size_t j, double value);
