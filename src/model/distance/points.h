/* The geometry of one distance term: a point for each level of its two or three factors.
 *
 * A squared distance is two squared lengths, which the main effects take up, less twice an inner product. So
 * every form is fitted as the sum of the inner products between its sets, which is how `biadd` is written,
 * and is only put in its own form to be shown. */
#pragma once

#include "formula/model_frame.h"

typedef struct {
    DistanceForm form;
    size_t sets;
    const Variable *factors[MOST_SETS];
    size_t first[MOST_SETS + 1]; /* set s has the points from first[s] up to first[s + 1] */
    size_t count, dims;
    double *at; /* count by dims */
} Points;

/* With all the term's dimensions, and no coordinates. */
Points points_of_term(const ModelFrame *frame, Term term);

static inline size_t points_size(const Points *points) {
    return points->count * points->dims;
}

static inline size_t points_in_set(const Points *points, size_t set) {
    return points->first[set + 1] - points->first[set];
}

/* Where one set's coordinates on one dimension start. */
static inline size_t points_index(const Points *points, size_t set, size_t dim) {
    return dim * points->count + points->first[set];
}

/* Each row's level. */
static inline const int32_t *points_codes(const Points *points, size_t set) {
    return points->factors[set]->columns[0]->codes;
}

/* For some rows: the sum of the other sets' coordinates on a dimension, which is the slope of the inner
 * products against this set's. */
void points_partners(const Points *points, size_t set, size_t dim, size_t start, size_t count, double *out);

/* Moves each set to have its unweighted mean at the origin. */
void points_centre(const Points *points);

/* The movements that change no fit, each as long as the coordinates: first the shift of each set on each
 * dimension; then the rotations or, for two sets, all that one can do and the other undo. */
size_t points_idle_count(const Points *points);
void points_idle_moves(const Points *points, double *moves);

/* From coordinates whose inner products are the interaction, to the identified ones of the term's own form.
 */
bool points_identify(Context *ctx, const Points *points);
