/* Residuals, leverage and influence, by R's definitions. */
#pragma once

#include "model/model.h"

/* A row for each of the frame's: row fitted residual standardized studentized leverage cook dffits, and
 * unless the fit is by least squares, pearson deviance delta_chisq delta_deviance delta_beta. If `dfbetas` is
 * not NULL it receives a table with `row` and a column for each coefficient. The caller has a reference to
 * each. */
Table *influence_cases(Context *ctx, const Model *model, Table **dfbetas);

/* For a model that lacks leverage: row fitted residual pearson, and `scaled`, the last over the scale. */
Table *residual_cases(Context *ctx, const Model *model);
