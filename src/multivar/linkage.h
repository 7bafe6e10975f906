/* Hierarchical clustering by chains of nearest neighbours (Murtagh 1983), in time proportional to n². */
#pragma once

#include "multivar/distances.h"

#define LINKAGE_WORDS "average|single|complete|ward"
typedef enum { LINKAGE_AVERAGE, LINKAGE_SINGLE, LINKAGE_COMPLETE, LINKAGE_WARD } Linkage;

/* Of the clusters that hold two rows. */
typedef struct {
    uint32_t first, second; /* first < second */
    double height;
} Merge;

/* Fills in the n - 1 merges, lowest first. Of equally close pairs, the one with the first rows joins first.
 */
bool linkage_merges(Context *ctx, const Distances *distances, Linkage linkage, Merge *merges);
