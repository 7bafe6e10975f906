/* A hierarchical clustering as a result. */
#pragma once

#include "multivar/linkage.h"

/* The tree laid flat: the rows as the leaves run, so that every cluster is a stretch of them. */
typedef struct {
    const Table *source;
    const Rows *rows; /* in the source */
    const Column *names;
    const char *title, *measure;
    size_t size;
    uint32_t *leaves; /* the row at each place */
    uint32_t *places; /* the place of each row */
    uint32_t *seams;  /* for each merge, the first place of its second cluster */
    Range *stretches; /* for each merge, the places of the cluster that it makes */
    double *heights;
    const Column *groups; /* a factor, if the tree was cut; else NULL */
} Clustering;

extern const ResultKind clustering_kind;

/* Clusters the rows, and makes the result the clustering's own. With 0 `groups`, the tree is not cut. */
bool clustering_report(Context *ctx, const Distances *distances, Linkage linkage, size_t groups,
                       Result *result);
