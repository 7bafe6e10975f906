/* Whether groups differ in spread (Anderson 2006): an analysis of variance of each row's distance to the
 * centroid of its group. */
#pragma once

#include "multivar/distances.h"

/* `groups` is a factor on the same rows, with no missing value or unused level. */
bool dispersion(Context *ctx, const Distances *distances, const Column *groups, const char *name,
                Result *result);
