/* Families and links of generalized linear models: each is a row of a table. */
#pragma once

#include "base/random.h"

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

typedef enum { SUPPORT_REAL, SUPPORT_PROPORTION, SUPPORT_COUNT, SUPPORT_POSITIVE } Support;

/* One row, for its share of a log-likelihood or for a draw. */
typedef struct {
    double y, weight;
    double trials; /* of a binomial row; `weight` includes them */
    Mean fitted;
    double theta, dispersion;
} Observation;

typedef struct {
    const char *name;
    const char *title;
    const char *canonical_link;
    Support support;
    bool fixed_scale;
    bool quasi; /* has no likelihood; `log_density` is then that of the family that it relaxes */
    bool has_theta;
    double (*variance)(Mean fitted, double theta);
    double (*deviance)(double y, Mean fitted,
                       double theta); /* of one row of weight 1; NaN for an impossible mean */
    void (*weigh_all)(const double *y, Means fitted, double theta, double *variances, double *deviances);
    double (*log_density)(const Observation *row); /* weighted */
    /* A `y` for the row. One of some weight is the mean of that many. */
    double (*draw)(Random *random, const Observation *row);
} Family;

/* Their names, as an option lists its words. */
extern const char family_words[], link_words[];

const Family *family_named(const char *name);
const Link *link_named(const char *name);

/* A mean near y that the family allows, to start a fit from. */
static inline double family_start(Support support, double y, double weight) {
    if (support == SUPPORT_PROPORTION)
        return (weight * y + 0.5) / (weight + 1);
    return support == SUPPORT_COUNT ? y + (y == 0 ? 0.5 : 0.1) : y;
}

/* A mean that comes from no link. */
static inline Mean mean_of(double mean) {
    return (Mean){mean, 1 - mean, 1};
}
