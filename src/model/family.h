/* The families of generalized linear models: each is a row of a table. */
#pragma once

#include "base/random.h"
#include "model/link.h"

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
    /* The df that a row gives to the likeliest dispersion, by its weight over that; NULL where they are 1. */
    double (*dispersion_df)(double precision);
} Family;

/* NULL past the last, or for an unknown name. */
const char *family_name_at(size_t index);
const Family *family_named(const char *name);

/* A mean near y that the family allows, to start a fit from. */
static inline double family_start(Support support, double y, double weight) {
    if (support == SUPPORT_PROPORTION)
        return (weight * y + 0.5) / (weight + 1);
    return support == SUPPORT_COUNT ? y + (y == 0 ? 0.5 : 0.1) : y;
}
