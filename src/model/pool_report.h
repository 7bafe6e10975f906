/* A model that is pooled over imputations, as a result. */
#pragma once

#include "result/result.h"

/* Each fit is the result of one command, and has a Model. The pooled result keeps the first. */
bool pool_report(Context *ctx, Result *const *fits, size_t count, Result *result);

/* For a kind's `pool_own`: Rubin's rules on the fits' tables of that name, with columns term, estimate, se.
 */
Table *pool_parameters(Context *ctx, Result *const *fits, size_t count, const char *name);
