/* Kruskal's (1964) stress of a map: how far its distances are from rising with the dissimilarities. Equal
 * dissimilarities need not get equal distances. */
#pragma once

#include "multivar/distances.h"
#include "numeric/isotonic.h"

typedef struct {
    uint16_t i, j;
} RowPair;

/* A pair whose dissimilarity equals that of those before it, back to `first`. */
typedef struct {
    uint32_t first, own;
} Follower;

/* The pairs in the order of their dissimilarities. */
typedef struct {
    size_t size, count, tie_count, follower_count;
    RowPair *pairs;
    Range *ties;         /* the long runs of equal ones */
    Follower *followers; /* in the short runs */
} Ranking;

/* It lives in the arena. Refuses more rows than a RowPair can number. */
bool ranking_new(Context *ctx, Arena *arena, Triangle triangle, Ranking *ranking);

/* One thread's work on a ranking. After an evaluation it holds the pairs with their ties broken by the map,
 * their distances in it, and the monotone fit to those. */
typedef struct {
    const Ranking *ranking;
    size_t dims;
    RowPair *pairs;
    double *lengths;
    Pools pools;
} Stress;

Stress *stress_new(Context *ctx, Arena *arena, const Ranking *ranking, size_t dims);

/* The square of the stress, and its gradient. `data` is a Stress; `points` has one point after another. */
bool stress_evaluate(Context *ctx, void *data, const double *points, double *value, double *gradient);
