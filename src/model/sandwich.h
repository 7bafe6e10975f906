/* Robust, clustered and survey covariances, and the Wald tests that go with them. */
#pragma once

#include "model/model.h"

/* Replaces the model's covariance and its df for tests, if its settings ask for that. */
bool sandwich_apply(Context *ctx, Model *model);

/* Whether the scores of so many rows or clusters vary in fewer directions than they could, as when a term
 * fits one of them exactly. `whitened` is a pivoted root of their products, where the information is the
 * identity; `usual` is the length of its columns if the model holds. */
bool sandwich_is_singular(const Model *model, const double *whitened, double usual, size_t units);

/* Each row's cluster, as a factor with no unused level. */
Column *sandwich_clusters(Context *ctx, const Model *model);

/* bᵀ V⁻¹ b for the marked coefficients that are not aliased, and how many those are. The statistic is NaN if
 * their covariance is singular, as it is when they outnumber the clusters. */
bool wald_statistic(Context *ctx, const Model *model, const bool *marked, double *statistic, size_t *df);

/* The same for all but the intercept. */
bool wald_overall(Context *ctx, const Model *model, double *statistic);

/* "Standard errors are ...", or NULL for the usual ones. */
const char *sandwich_description(Arena *arena, const Model *model);
