/* A formula's variables on the rows that are complete: all the data that a fit needs. It holds the table that
 * it came from, so later edits of that table do not change it. */
#pragma once

#include "formula/random_terms.h"
#include "formula/variable.h"

typedef struct {
    const Node *formula;
    const Node *weights;       /* may be NULL */
    const Node *not_in_dot;    /* may be NULL */
    const Node *const *extras; /* further columns that a row must have, such as its cluster */
    size_t extra_count;
    bool distances; /* the caller can fit distance terms */
    bool smooths;   /* or smooth ones */
    bool random;    /* or random ones, which then are its only extras */
} FrameRequest;

typedef struct {
    const Table *source;
    const Rows *rows; /* in the source */
    size_t count;
    size_t dropped;          /* for missing values */
    size_t unweighted;       /* left out for a weight of zero */
    const char **incomplete; /* the variables with missing values */
    size_t incomplete_count;
    Formula formula;  /* its nodes are only good while the statement runs: use the variables' parts */
    const char *text; /* as written */
    Variable response, weights; /* with no width, if there is none */
    Variable *variables, *offsets, *extras;
    size_t extra_count;
    const double *offset; /* their sum, or NULL */
    const RandomTerm *random;
    size_t random_count;
} ModelFrame;

/* All of it lives in the arena. Refuses infinite values, one-level factors, stray text and negative weights.
 */
ModelFrame *frame_new(const Scope *scope, Arena *arena, FrameRequest request);

/* For a frame that outlives its statement: errors about it then point at no place in that script. */
void frame_forget_script(ModelFrame *frame);

/* The predictors, offsets and random effects of a fitted frame, on those of the scope's rows where they are
 * all finite. The keys of random terms have no width. */
ModelFrame *frame_replay(const Scope *scope, Arena *arena, const ModelFrame *fitted);

/* Some of a frame's rows (positions in it, with repeats if wanted), with the same levels and constants. It
 * borrows from the frame. */
ModelFrame *frame_take(Context *ctx, Arena *arena, const ModelFrame *frame, const Rows *rows);

/* The same rows, with only the terms marked and the variables that those use. It borrows from the frame. */
ModelFrame *frame_keeping(Arena *arena, const ModelFrame *frame, const bool *kept);

static inline const double *frame_weights(const ModelFrame *frame) {
    return frame->weights.width ? frame->weights.columns[0]->numbers : NULL;
}

/* A random term's effects, as a frame for a design. It borrows from the frame. */
ModelFrame *frame_of_effects(Arena *arena, const ModelFrame *frame, const RandomTerm *term);

/* The names of the source's columns that the predictors, offsets and random effects read, in the order
 * written. */
GPtrArray *frame_inputs(const ModelFrame *frame);
/* The same for the keys of one random term or, with NULL, of all. */
GPtrArray *frame_group_inputs(const ModelFrame *frame, const RandomTerm *term);
