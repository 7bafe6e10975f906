/* A linear model of several responses, reduced to small matrices. The responses are turned so that their
 * residuals are orthonormal: the error matrix is then the identity, and a hypothesis is judged by its own
 * eigenvalues. */
#pragma once

#include "formula/design.h"
#include "multivar/whitening.h"
#include "result/result.h"

typedef struct {
    const Design *design;
    size_t columns, count; /* of the design, and of responses */
    size_t rank;
    const bool *aliased;
    const double *root;    /* as a solver's */
    const double *effects; /* of the turned responses, columns by count */
    Scaled residuals;
    const double *whitening; /* from those to the turned ones */
} ResponsesFit;

/* For a frame whose response is a cbind() of numbers; `user` is the command. It lives in the arena. */
bool responses_fit(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero, const char *user,
                   ResponsesFit *fit);

/* Sets `n` and `dropped`, with a note on the rows that were left out. */
void frame_report_rows(const ModelFrame *frame, Result *result);

/* Refuses a formula that has an offset or no terms or, unless it may, no intercept. */
bool frame_require_plain_terms(Context *ctx, const ModelFrame *frame, bool intercept, const char *user);

typedef struct {
    double statistic, f, df1, df2, p;
} Approximation;

/* Wilks' lambda for `p` variables on `q` df, from the eigenvalues of E⁻¹H, with Rao's F. `balance` is
 * df_error - (p - q + 1) / 2. */
Approximation wilks_test(const double *eigenvalues, size_t count, double p, double q, double balance);
