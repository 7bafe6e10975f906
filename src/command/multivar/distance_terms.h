/* What `permanova` and `dispersion` share: reading `d ~ TERMS` at the rows of the dissimilarities. */
#pragma once

#include "command/call.h"
#include "formula/model_frame.h"
#include "multivar/distances.h"

typedef struct {
    const Distances *distances; /* on the rows of the frame, in its order */
    const ModelFrame *frame;    /* of the terms; `extra` is its only extra */
    const char *text;           /* the formula as written */
} DistanceTerms;

/* `extra` may be NULL. Sets the values `n` and `dropped`. All is in the call's arena. */
bool distance_terms_read(Call *call, const Node *extra, DistanceTerms *terms);
