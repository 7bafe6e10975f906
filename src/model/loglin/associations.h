/* The odds ratios that a log-linear model gives to its pairs of factors. */
#pragma once

#include "model/model.h"

/* Adds the table `associations`: for each term of two factors that no other contains, the odds ratio of every
 * two later levels against the first ones. */
bool associations_report(Context *ctx, const Model *model, double level, Result *result);
