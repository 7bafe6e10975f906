/* Durbin and Watson's (1950) test for positive correlation between the residuals of neighbouring rows. */
#pragma once

#include "model/model.h"

/* For a least-squares fit and its weighted residuals, in any unit. The p is exact under 100 rows; otherwise
 * it is from the normal distribution with the statistic's mean and variance. */
bool durbin_watson(Context *ctx, const Model *model, const double *residuals, double *statistic, double *p);
