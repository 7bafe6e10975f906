/* The working correlation of the rows in a cluster: its estimate, and products with its inverse. */
#pragma once

#include "model/gee/clusters.h"
#include "model/gee/gee.h"

typedef struct {
    WorkingForm form;
    const Clusters *clusters;
    double scale;   /* the weighted mean of the squared residuals */
    double alpha;   /* exchangeable and ar1 */
    double *matrix; /* unstructured and fixed: times by times; NaN for two that no cluster has together */
} Working;

/* Refuses a fixed matrix that is no correlation matrix of these times, and too many times for unstructured.
 */
bool working_start(Context *ctx, Arena *arena, const GeeSettings *settings, const Clusters *clusters,
                   Working *out);

/* Estimates all but the scale. `weighted` are the rows' Pearson residuals at unit weight, times their
 * weights. */
bool working_estimate(Context *ctx, Working *working, const double *weighted, const double *weights);

double working_between(const Working *working, size_t time, size_t other);

/* Moment estimates need not make a correlation matrix. The equations can still be solved unless it is
 * singular. */
typedef enum { WORKING_PROPER, WORKING_INDEFINITE, WORKING_SINGULAR } WorkingHealth;

/* For one thread's use. */
typedef struct {
    const Working *working;
    WorkingHealth health; /* the worst of the clusters so far */
    double *space;
    const int32_t *times; /* whose matrix's inverse is in `space` */
    size_t size;
} WorkingSolver;

bool working_solver(Context *ctx, Arena *arena, const Working *working, WorkingSolver *out);

/* One cluster's rows in some columns, which are `stride` apart. */
typedef struct {
    const double *in;
    double *out;
    size_t rows, columns, stride;
} ClusterColumns;

/* out = R⁻¹ in. Exchangeable and ar1 take time in proportion to the rows. */
bool working_solve(Context *ctx, WorkingSolver *solver, const int32_t *times, ClusterColumns at);
