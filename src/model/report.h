/* A fitted model as a result. */
#pragma once

#include "model/model.h"

/* Makes the result the model's own: the model must live in its arena. */
bool model_report(Context *ctx, const Model *model, Result *result);

/* For a kind's `describe`: the heading with the formula, the rows and the levels, and the coefficients. */
bool report_coefficients(Context *ctx, const Model *model, const char *title, Result *result);

/* Says which level is the success, and which are references. */
void report_levels(const Model *model, Result *result);

typedef struct {
    double aic, aicc, bic;
} Criteria;

Criteria information_criteria(double loglik, double parameters, double n);

/* The names of the marked coefficients, as a list for a sentence. */
const char *coefficient_list(Arena *arena, const Model *model, const bool *marked, size_t *count);

/* Repeats, in a result that was made from a model, any reason not to trust the fit. */
void report_doubts(const Model *model, Result *result);
