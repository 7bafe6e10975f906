/* Nonlinear least squares by the Levenberg-Marquardt method, in Moré's (1978) trust-region form. Each point
 * costs one pass of the least-squares solver; the damping then works on its cross-products alone. */
#pragma once

#include "numeric/lsq.h"

typedef struct {
    /* Its matrix is the Jacobian, and its response the residuals. Columns left out keep their values. */
    LeastSquares *lsq;
    /* Brings both up to date. `*finite` is false if any of them is not. */
    bool (*evaluate)(Context *ctx, void *data, const double *parameters, bool *finite);
    void *data;
    double response_norm; /* weighted; it sets the size of rounding errors */
    double *parameters;   /* from the start to the solution, where `lsq` is left too */

    double residual_norm; /* infinite if the start cannot be evaluated */
    size_t iterations;
    bool converged;
} Marquardt;

enum { MOST_MARQUARDT_STEPS = 2000 };

/* False only for an error; see `converged`. */
bool marquardt_run(Context *ctx, Marquardt *problem);
