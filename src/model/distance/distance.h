/* Models with distance terms (after de Rooij): `lm`, `glm` or `loglin` with an interaction that is
 * fitted as a point for each level. The search finds the points; the Model is then the linear one on the
 * design's tangent there. */
#pragma once

#include "model/distance/likelihood.h"
#include "model/distance/tangent.h"

/* The kind for a formula with distance terms, in place of a linear one. */
const ModelKind *distance_kind_for(const ModelKind *linear);

/* The best fit with some number of dimensions. */
typedef struct {
    const DistanceEstimate *estimate;
    size_t rank;
} Rung;

typedef struct Distances {
    const Likelihood *likelihood;
    const Tangent *tangents; /* for each distance term */
    const Rung *ladder;      /* with one such term, from no dimension to all; with more, only those two */
    size_t rungs;
    const LeastSquares *solution; /* on the tangent, for `lm`; it knows nothing of submodels */
} Distances;

static inline Rung distances_top(const Distances *distances) {
    return distances->ladder[distances->rungs - 1];
}

/* Whether the data fix the coordinates of that one of the distance terms. */
bool distance_is_identified(const Model *model, size_t index);

/* Of a model by least squares, fitted anew to another response. NaN on an error. */
double distance_residual_squares(Context *ctx, const Model *model, const double *y);

/* Why the model's tests have no simulated p, as a sentence; NULL if they have one. */
const char *distance_why_unsimulated(const Model *model);

/* Each gives NaN where a test is not one of distance terms, or cannot be simulated. */
bool distance_test_dimension(Context *ctx, const Model *model, size_t dims, double *p);
/* A term of the formula, after the others or, if `sequential`, after those before it. */
bool distance_test_term(Context *ctx, const Model *model, size_t term, bool sequential, double *p);
/* A model within `outer`, on the same rows, to which that adds dimensions. */
bool distance_adds_dimensions(const Model *outer, const Model *inner);
bool distance_test_nested(Context *ctx, const Model *outer, const Model *inner, double *p);

/* As result_show_table, for a table of tests that ends with `p`. It gains the column `p_simulated` before
 * that one, and a note says what they are. `model` is the one whose distance terms are tested. */
bool distance_show_tests(Context *ctx, const Model *model, Result *result, const char *name, Table *tests,
                         const double *simulated, TableStyle style);

/* The kinds' operations. */
bool distance_describe(Context *ctx, const Model *model, Result *result);
bool distance_without(Context *ctx, const Model *model, const bool *dropped, Submodel *out);
bool distance_profile(Context *ctx, const Model *model, size_t held, double *start, double *rise);
bool distance_reaches(Context *ctx, const Model *model, const double *linear, bool *reached);

/* Refuses terms that have no meaning in the frame, or are too large. */
bool distance_check(Context *ctx, const ModelFrame *frame, ModelSettings settings);
