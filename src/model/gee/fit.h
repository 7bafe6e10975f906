/* The solution of the estimating equations, and its robust covariance. */
#pragma once

#include "model/gee/working.h"

/* A fitted model's `state`. */
typedef struct {
    Clusters clusters;
    Working working; /* independence, whatever was asked for, if the fit is perfect or separated */
    bool indefinite;
} GeeFit;

bool gee_fit(Context *ctx, Model *model);
