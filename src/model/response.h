/* A frame's response, as a family understands it. */
#pragma once

#include "formula/model_frame.h"
#include "model/family.h"

typedef struct {
    const double *y; /* a proportion, for the binomial */
    const double
        *weights; /* with a binomial's trials in them; NULL for ones. Zero only for a row of no trials */
    const double *trials;          /* of cbind(yes, no); otherwise the weights are the trials */
    const char *success, *failure; /* the levels of a factor */
    bool binary;                   /* every y is 0 or 1 */
} Response;

/* Refuses a response that the family cannot have. `success` names a factor's level, or is NULL. */
bool response_read(Context *ctx, Arena *arena, const ModelFrame *frame, const Family *family,
                   const char *success, Response *response);

static inline double response_weight(const Response *response, size_t row) {
    return response->weights ? response->weights[row] : 1;
}
