/* A frame's rows, cluster by cluster and in order of time. */
#pragma once

#include "formula/model_frame.h"
#include "model/response.h"

typedef struct {
    const Rows *order; /* positions in the frame, without rows of no trials; NULL if it is so already */
    size_t rows, count, largest;
    const size_t *starts; /* of each cluster in that order, and the end */
    const int32_t *times; /* each row's place among the distinct times or, with none given, in its cluster */
    size_t time_count;
    const Column *distinct_times; /* NULL if none were given */
} Clusters;

/* Refuses one cluster, clusters of one row each, and a time that is repeated in a cluster. */
bool clusters_find(Context *ctx, Arena *arena, const ModelFrame *frame, const Response *response,
                   Clusters *out);

static inline size_t cluster_size(const Clusters *clusters, size_t cluster) {
    return clusters->starts[cluster + 1] - clusters->starts[cluster];
}
