/* Linear discriminant analysis. Its result is an ordination of the rows, which `predict` can take too. */
#pragma once

#include "model/model.h"

/* The frame lives in the result's arena. `priors` has one for each level, or is NULL for their shares. */
bool lda_report(Context *ctx, const ModelFrame *frame, const Column *priors, Span priors_span,
                Result *result);
