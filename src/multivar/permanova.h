/* Permutational analysis of variance of dissimilarities (Anderson 2001; McArdle and Anderson 2001). */
#pragma once

#include "formula/model_frame.h"
#include "multivar/distances.h"
#include "numeric/permute.h"

/* Gives the result its table `anova`, of the frame's terms in sequence. The frame is on the same rows. */
bool permanova(Context *ctx, const Distances *distances, const ModelFrame *frame, Permutations permutations,
               Result *result);
