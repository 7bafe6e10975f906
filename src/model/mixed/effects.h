/* The random effects of a model: Z, as the groups and columns of each random term.
 *
 * A term's columns are whitened, which leaves its model as it was, whatever their units and origins. The
 * effects of each group on those columns are Λ u, where u is standard normal (times the residual SD, if there
 * is one), and Λ is the term's lower triangle of the parameters θ. A vector over all the effects runs by
 * term, then group, then column. */
#pragma once

#include "frame/groups.h"
#include "model/model.h"
#include "numeric/linalg.h"

enum { MOST_EFFECTS = 16 };

typedef struct {
    const RandomTerm *written;
    const Groups *groups;
    size_t width;
    const char *const *names;
    const double *whitening;      /* upper triangular: the columns as written times this are `columns` */
    const double *const *columns; /* NULL for an intercept alone */
    size_t start;                 /* of its effects */
    size_t square_start;          /* of its Λ among the terms' squares */
} EffectTerm;

typedef struct {
    const EffectTerm *terms; /* those with the most groups first */
    size_t count;
    size_t rows;
    size_t size;          /* of a vector of effects */
    size_t squares;       /* the sum of the squared widths */
    size_t group_squares; /* the same over all the groups */
    size_t parameters;    /* in θ */
} Effects;

#define EACH_TERM(term, effects)                                                                             \
    for (const EffectTerm *term = (effects)->terms; term < (effects)->terms + (effects)->count; term++)

/* Refuses terms whose variances the model's rows cannot show. It lives in the model's arena. */
const Effects *effects_new(Context *ctx, const Model *model);

/* A term's whitened columns on a frame from frame_replay; `*columns` is NULL for an intercept alone. */
bool effects_columns(Context *ctx, Arena *arena, const EffectTerm *term, const ModelFrame *frame,
                     const double *const **columns);

/* A table of the columns of a term's keys. */
Table *effects_keys(Context *ctx, Column *const *columns, size_t count);

/* The values of a group's keys, joined. The text is in the buffer. */
const char *effects_label(const Groups *groups, size_t group, char between, GString *buffer);

/* How many dimensions the columns of two terms share; none if their groups differ. Row i of `outer` is row
 * `matching[i]` of `inner`. */
bool effects_overlap(Context *ctx, const EffectTerm *outer, const EffectTerm *inner, const Rows *matching,
                     size_t *shared);

static inline size_t effects_end(const EffectTerm *term) {
    return term->start + term->groups->by.count * term->width;
}

/* Where the effects of a row's group start. */
static inline size_t effects_first(const EffectTerm *term, size_t row) {
    return term->start + (size_t)term->groups->by.ids[row] * term->width;
}

static inline double effects_value(const EffectTerm *term, size_t column, size_t row) {
    return term->columns ? term->columns[column][row] : 1;
}

/* Between θ and the terms' squares, which are by columns. */
void effects_unpack(const Effects *effects, const double *theta, double *squares);
void effects_pack(const Effects *effects, const double *squares, double *theta);

/* out = Λ v, or Λᵀ v. */
void effects_scale(const Effects *effects, const double *lambda, Orientation lambda_is, const double *v,
                   double *out);

/* Adds Z b to `out`, for some rows. */
void effects_add(const Effects *effects, const double *b, Range rows, double *out);

/* Adds Zᵀ v to `out`, where v starts at the first of the rows. */
void effects_add_transposed(const Effects *effects, const double *v, Range rows, double *out);

/* Adds to each term's square the sum over its groups of `times` a bᵀ. */
void effects_add_outer(const Effects *effects, double times, const double *a, const double *b,
                       double *squares);
