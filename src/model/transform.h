/* A response that is a function of one column, such as log(y + 1), and the way back to that column. */
#pragma once

#include "model/model.h"

typedef enum { UNDO_ADD, UNDO_MULTIPLY, UNDO_POWER, UNDO_LOG, UNDO_EXP, UNDO_ASIN, UNDO_LOGIT } UndoKind;

typedef struct {
    UndoKind kind;
    double constant;   /* that was added, the multiplier, the power, or the logarithm of the base */
    const Node *inner; /* what it was applied to */
} Undo;

typedef struct {
    const Undo *steps; /* the outermost first; none for a plain column */
    size_t count;
    const char *name;
    const Column *original; /* on the fitted rows */
} Transform;

/* Refuses a response that has no inverse on the fitted rows. */
bool transform_of_response(Context *ctx, Arena *arena, const Model *model, Transform *transform);

/* With no correction for bias. NaN if no value of the column gives this one. */
double transform_invert(const Transform *transform, double value);

typedef struct {
    double value, lower, upper;
} Bracketed;

/* The same with its interval. A limit that the response cannot take, such as a root below zero, is missing.
 */
Bracketed transform_invert_interval(const Transform *transform, Bracketed given);
