/* The links of generalized linear models: each is a row of a table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What a linear predictor gives. */
typedef struct {
    double mean;
    double rest;  /* 1 - mean, without cancellation where the mean is near 1 */
    double slope; /* of the mean, against the linear predictor */
} Mean;

/* The same for a block of rows. */
typedef struct {
    double *mean, *rest, *slope;
    size_t count;
} Means;

typedef struct {
    const char *name;
    double (*of)(double mean);
    Mean (*invert)(double linear); /* a NaN mean outside its domain */
    void (*of_all)(const double *means, size_t count, double *linear);
    void (*invert_all)(const double *linear, Means out);
    bool for_proportions;
} Link;

/* NULL past the last, or for an unknown name. */
const char *link_name_at(size_t index);
const Link *link_named(const char *name);

/* A mean that comes from no link. */
static inline Mean mean_of(double mean) {
    return (Mean){mean, 1 - mean, 1};
}
